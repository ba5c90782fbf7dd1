package app

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	signer "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"github.com/chatkeep/chatkeep/app/config"
)

// useS3SessionToken makes temporary credentials work for transcripts, backups and stored files alike.
// PocketBase's S3 client takes no session token, and always sends through http.DefaultClient.
func useS3SessionToken(c config.Config) {
	if c.S3SessionToken == "" {
		return
	}
	http.DefaultClient.Transport = sessionTokenSigner{aws.Credentials{
		AccessKeyID: c.S3AccessKey, SecretAccessKey: c.S3Secret, SessionToken: c.S3SessionToken,
	}}
}

// sessionTokenSigner signs again, with the token, each request that was signed with its access key.
type sessionTokenSigner struct{ credentials aws.Credentials }

func (s sessionTokenSigner) RoundTrip(r *http.Request) (*http.Response, error) {
	_, scope, isOurs := strings.Cut(r.Header.Get("Authorization"), " Credential="+s.credentials.AccessKeyID+"/")
	if !isOurs {
		return http.DefaultTransport.RoundTrip(r)
	}
	_, scope, _ = strings.Cut(scope, "/") // after the date
	region, _, _ := strings.Cut(scope, "/")

	r = r.Clone(r.Context())
	r.Header.Del("Host") // the signer takes it from the address
	err := signer.NewSigner(func(o *signer.SignerOptions) { o.DisableURIPathEscaping = true }).
		SignHTTP(r.Context(), s.credentials, r, r.Header.Get("X-Amz-Content-Sha256"), "s3", region, time.Now())
	if err != nil {
		return nil, fmt.Errorf("sign a request to S3: %w", err)
	}
	return http.DefaultTransport.RoundTrip(r)
}
