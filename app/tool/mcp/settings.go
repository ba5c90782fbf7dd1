package mcp

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/pocketbase/pocketbase/core"
	"github.com/spf13/cast"

	"github.com/chatkeep/chatkeep/app/config"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/app/tool"
)

var (
	validSlug   = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$`)
	unfitInSlug = regexp.MustCompile(`[^a-z0-9]+`)
)

// ApplyRequest takes from a request's body what PocketBase does not, and undoes its writes to
// Chatkeep's own fields.
func ApplyRequest(record *core.Record, body records.Fields) error {
	r := AsRecord(record)
	for _, field := range ownFields {
		r.SetRaw(field, r.Original().GetRaw(field))
	}
	if r.FromFile() && r.URL() != r.Stored().URL() {
		return problem.Invalid("url", "this server is set in the file CHATKEEP_MCP_CONFIG; change it there")
	}
	if err := setSecrets(r, body); err != nil {
		return err
	}
	return confirmAsSeen(r, cast.ToStringMapString(body["fingerprints"]))
}

// setSecrets keeps the secrets that are left out, unless the URL changes, which would be a way to read them.
func setSecrets(r *Record, body records.Fields) error {
	if err := records.TakeHeaders(r.Record, body); err != nil {
		return err
	}
	stored := r.Stored()
	secret := strings.TrimSpace(cast.ToString(body["clientSecret"]))
	if secret == "" && r.ClientID() == stored.ClientID() {
		secret = stored.ClientSecret()
		if secret != "" && !records.SameURL(r.URL(), stored.URL()) {
			return problem.Invalid("clientSecret", "enter the client secret again to use it with another URL")
		}
	}
	r.SetClientSecret(secret)
	return nil
}

// Prepare fills in and checks a record that is about to be saved.
func Prepare(_ core.App, record *core.Record) error {
	r := AsRecord(record)
	r.SetName(cmp.Or(records.Trim(r.Name()), records.Trim(r.Slug())))
	r.SetSlug(cmp.Or(records.Trim(r.Slug()), slugFor(r.Name())))
	r.SetURL(strings.TrimSpace(r.URL()))
	r.SetAuth(cmp.Or(r.Auth(), authNone))
	r.SetApproval(cmp.Or(r.Approval(), approveWrites))

	if err := checkSlug(r.Slug()); err != nil {
		return err
	}
	switch {
	case !r.IsNew() && r.Slug() != r.Stored().Slug():
		return problem.Invalid("slug", "the slug cannot change, because agents and stored calls name the server by it")
	case !r.FromFile() && !isHTTP(r.URL()):
		return problem.Invalid("url", "the URL must start with http:// or https://; "+
			"local programs come only from the file CHATKEEP_MCP_CONFIG")
	case r.URL() == "" && r.Auth() == authOAuth:
		return problem.Invalid("auth", "a local program cannot use OAuth")
	}

	if err := records.PrepareHeaders(r.Record); err != nil {
		return err
	}
	if r.IsNew() || r.moved() {
		r.SetTools(nil)
		r.SetFailure("")
	}
	return nil
}

func isHTTP(address string) bool { return address != "" && config.HTTPURL.Validate(address) == nil }

// slugFor is the name itself if that can be a slug.
func slugFor(name string) string {
	if validSlug.MatchString(name) {
		return name
	}
	slug := strings.Trim(unfitInSlug.ReplaceAllString(strings.ToLower(name), "-"), "-")
	return slug[:min(len(slug), 64)]
}

func checkSlug(slug string) error {
	switch {
	case !validSlug.MatchString(slug):
		return problem.Invalid("slug", "a slug is a letter or digit, then up to 63 of a-z, A-Z, 0-9, -, _ and dots")
	case isBuiltIn(strings.ToLower(slug)):
		return problem.Invalid("slug", "the slug %q belongs to a built-in tool; choose another", slug)
	default:
		return nil
	}
}

func isBuiltIn(slug string) bool {
	return slug == tool.Web || slug == tool.History || slug == tool.Documents
}
