// Package config declares every setting, and reads them from the environment.
package config

import (
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"net/url"
	"os"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/caarlos0/env/v11"
	validation "github.com/pocketbase/ozzo-validation/v4"
	"github.com/pocketbase/ozzo-validation/v4/is"
	"golang.org/x/net/http/httpguts"

	"github.com/chatkeep/chatkeep/app/plaintext"
)

// Config holds the settings. docs/settings.md describes each of them.
type Config struct {
	OwnerEmail    string `env:"CHATKEEP_OWNER_EMAIL"`
	OwnerPassword string `env:"CHATKEEP_OWNER_PASSWORD"`
	URL           string `env:"CHATKEEP_URL"`
	Durability    string `env:"CHATKEEP_DURABILITY" envDefault:"power"`
	StreamLimit   int    `env:"CHATKEEP_STREAM_LIMIT" envDefault:"20000"`

	ProxyHeader  string     `env:"CHATKEEP_PROXY_HEADER"`
	MetricsToken string     `env:"CHATKEEP_METRICS_TOKEN"`
	LogLevel     slog.Level `env:"CHATKEEP_LOG_LEVEL" envDefault:"info"`

	SSODomains     []string `env:"CHATKEEP_SSO_DOMAINS"`
	SSOGroupsClaim string   `env:"CHATKEEP_SSO_GROUPS_CLAIM"`
	SSOScopes      []string `env:"CHATKEEP_SSO_SCOPES"`

	ModelURL      string `env:"CHATKEEP_MODEL_URL"`
	Model         string `env:"CHATKEEP_MODEL"`
	ModelKey      string `env:"CHATKEEP_MODEL_KEY"`
	ModelAPI      string `env:"CHATKEEP_MODEL_API" envDefault:"openai"`
	ModelContinue string `env:"CHATKEEP_MODEL_CONTINUE" envDefault:"auto"`
	ModelContext  int    `env:"CHATKEEP_MODEL_CONTEXT"`

	StallTimeout       time.Duration `env:"CHATKEEP_MODEL_STALL_TIMEOUT" envDefault:"5m"`
	UnreachableTimeout time.Duration `env:"CHATKEEP_MODEL_UNREACHABLE_TIMEOUT" envDefault:"10m"`

	NATSURL        string        `env:"CHATKEEP_NATS_URL"`
	NATSCreds      string        `env:"CHATKEEP_NATS_CREDS"`
	WorkerTimeout  time.Duration `env:"CHATKEEP_WORKER_TIMEOUT" envDefault:"10s"`
	WorkerModelURL string        `env:"CHATKEEP_WORKER_MODEL_URL"`
	WorkerModelKey string        `env:"CHATKEEP_WORKER_MODEL_KEY"`

	Titles        string        `env:"CHATKEEP_TITLES" envDefault:"model"`
	UserTaskLimit int           `env:"CHATKEEP_USER_TASK_LIMIT" envDefault:"20"`
	QuickChatTTL  time.Duration `env:"CHATKEEP_QUICK_CHAT_TTL" envDefault:"168h"`

	AdminsReadChats bool          `env:"CHATKEEP_ADMINS_READ_CHATS" envDefault:"true"`
	Retention       time.Duration `env:"CHATKEEP_RETENTION" envDefault:"0"`

	MCPConfig       string         `env:"CHATKEEP_MCP_CONFIG"`
	ApprovalTimeout time.Duration  `env:"CHATKEEP_APPROVAL_TIMEOUT" envDefault:"168h"`
	ToolTimeout     time.Duration  `env:"CHATKEEP_TOOL_TIMEOUT" envDefault:"5m"`
	SearXNGURL      string         `env:"CHATKEEP_SEARXNG_URL"`
	OutboundAllow   []netip.Prefix `env:"CHATKEEP_OUTBOUND_ALLOW"`

	EmbeddingModel string `env:"CHATKEEP_EMBEDDING_MODEL"`
	EmbeddingURL   string `env:"CHATKEEP_EMBEDDING_URL"`
	EmbeddingKey   string `env:"CHATKEEP_EMBEDDING_KEY"`

	InsightInterval time.Duration `env:"CHATKEEP_INSIGHT_INTERVAL"`
	InsightCooldown time.Duration `env:"CHATKEEP_INSIGHT_COOLDOWN" envDefault:"1h"`

	Transcripts    string        `env:"CHATKEEP_TRANSCRIPTS"`
	SyncInterval   time.Duration `env:"CHATKEEP_SYNC_INTERVAL" envDefault:"5m"`
	S3Endpoint     string        `env:"CHATKEEP_S3_ENDPOINT"`
	S3Region       string        `env:"CHATKEEP_S3_REGION" envDefault:"us-east-1"`
	S3AccessKey    string        `env:"CHATKEEP_S3_ACCESS_KEY"`
	S3Secret       string        `env:"CHATKEEP_S3_SECRET"`
	S3SessionToken string        `env:"CHATKEEP_S3_SESSION_TOKEN"`
}

// SurvivePowerLoss reports whether every commit must reach the disk before it counts.
func (c Config) SurvivePowerLoss() bool { return c.Durability == "power" }

// TranscriptsBucket splits an s3:// address in Transcripts. A folder has no bucket.
func (c Config) TranscriptsBucket() (bucket, prefix string) {
	if address, ok := strings.CutPrefix(c.Transcripts, "s3://"); ok {
		bucket, prefix, _ = strings.Cut(address, "/")
	}
	return bucket, strings.Trim(prefix, "/")
}

// Load reads the settings from environ, which has the form of os.Environ.
// Its error names each variable that is at fault.
func Load(environ []string) (Config, error) {
	vars := env.ToMap(environ)
	if err := readFiles(vars); err != nil {
		return Config{}, err
	}
	vars["CHATKEEP_OUTBOUND_ALLOW"] = strings.ReplaceAll(vars["CHATKEEP_OUTBOUND_ALLOW"], " ", "")
	for _, list := range []string{"CHATKEEP_SSO_DOMAINS", "CHATKEEP_SSO_SCOPES"} {
		vars[list] = strings.Join(strings.Fields(strings.ReplaceAll(vars[list], ",", " ")), ",")
	}
	c, err := env.ParseAsWithOptions[Config](env.Options{Environment: vars})
	if bad, ok := errors.AsType[env.ParseError](err); ok {
		field, _ := reflect.TypeFor[Config]().FieldByName(bad.Name)
		return Config{}, fmt.Errorf("%s: %w", field.Tag.Get("env"), bad.Err)
	}
	if err != nil {
		return Config{}, err
	}
	c.URL = strings.TrimRight(c.URL, "/")
	return c, c.validate()
}

// readFiles gives each variable the contents of the file that its _FILE form names.
func readFiles(vars map[string]string) error {
	for field := range reflect.TypeFor[Config]().Fields() {
		name := field.Tag.Get("env")
		path := vars[name+"_FILE"]
		if path == "" {
			continue
		}
		if vars[name] != "" {
			return fmt.Errorf("%s: cannot be set together with %s_FILE", name, name)
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return fmt.Errorf("%s_FILE: %w", name, err)
		}
		text, _ := plaintext.Decode(content)
		vars[name] = strings.TrimSpace(text)
	}
	return nil
}

func (c Config) validate() error {
	check := validation.Validate
	notNegative := validation.Min(0).Error("cannot be negative")
	positive := []validation.Rule{
		validation.Required.Error("must be above zero"),
		validation.Min(0).Error("must be above zero"),
	}
	neededByEmail := neededBy("CHATKEEP_OWNER_EMAIL", c.OwnerEmail)
	neededByPassword := neededBy("CHATKEEP_OWNER_PASSWORD", c.OwnerPassword)
	bucket, _ := c.TranscriptsBucket()
	neededByBucket := neededBy("an s3:// address in CHATKEEP_TRANSCRIPTS", bucket)
	folderOrBucket := validation.NewStringRule(func(source string) bool {
		return bucket != "" || !strings.Contains(source, "://")
	}, "must be a folder, or an address like s3://bucket/prefix")
	return validation.Errors{
		"CHATKEEP_OWNER_EMAIL":    check(c.OwnerEmail, neededByPassword, is.EmailFormat),
		"CHATKEEP_OWNER_PASSWORD": check(c.OwnerPassword, neededByEmail, validation.Length(8, 71)),
		"CHATKEEP_URL":            check(c.URL, HTTPURL),
		"CHATKEEP_DURABILITY":     check(c.Durability, oneOf("process", "power")),
		"CHATKEEP_STREAM_LIMIT":   check(c.StreamLimit, positive...),
		"CHATKEEP_PROXY_HEADER":   check(c.ProxyHeader, headerName),
		"CHATKEEP_SSO_DOMAINS":    check(c.SSODomains, validation.Each(domainName)),

		"CHATKEEP_MODEL_URL":      check(c.ModelURL, neededBy("CHATKEEP_MODEL", c.Model), HTTPURL),
		"CHATKEEP_MODEL":          check(c.Model, neededBy("CHATKEEP_MODEL_URL", c.ModelURL)),
		"CHATKEEP_MODEL_API":      check(c.ModelAPI, oneOf("openai", "anthropic", "responses", "ollama")),
		"CHATKEEP_MODEL_CONTINUE": check(c.ModelContinue, oneOf("auto", "instruct", "prefill", "off")),
		"CHATKEEP_MODEL_CONTEXT":  check(c.ModelContext, notNegative),

		"CHATKEEP_MODEL_STALL_TIMEOUT":       check(c.StallTimeout, positive...),
		"CHATKEEP_MODEL_UNREACHABLE_TIMEOUT": check(c.UnreachableTimeout, notNegative),

		"CHATKEEP_NATS_URL":         check(c.NATSURL, neededBy("CHATKEEP_NATS_CREDS", c.NATSCreds), natsURLs),
		"CHATKEEP_WORKER_TIMEOUT":   check(c.WorkerTimeout, positive...),
		"CHATKEEP_WORKER_MODEL_URL": check(c.WorkerModelURL, HTTPURL),

		"CHATKEEP_TITLES":          check(c.Titles, oneOf("model", "prompt")),
		"CHATKEEP_USER_TASK_LIMIT": check(c.UserTaskLimit, notNegative),
		"CHATKEEP_QUICK_CHAT_TTL":  check(c.QuickChatTTL, notNegative),
		"CHATKEEP_RETENTION":       check(c.Retention, notNegative),

		"CHATKEEP_APPROVAL_TIMEOUT": check(c.ApprovalTimeout, positive...),
		"CHATKEEP_TOOL_TIMEOUT":     check(c.ToolTimeout, positive...),
		"CHATKEEP_SEARXNG_URL":      check(c.SearXNGURL, HTTPURL),

		"CHATKEEP_EMBEDDING_MODEL": check(c.EmbeddingModel, neededBy("CHATKEEP_EMBEDDING_URL", c.EmbeddingURL)),
		"CHATKEEP_EMBEDDING_URL":   check(c.EmbeddingURL, neededBy("CHATKEEP_EMBEDDING_MODEL", c.EmbeddingModel), HTTPURL),

		"CHATKEEP_INSIGHT_INTERVAL": check(c.InsightInterval, notNegative),
		"CHATKEEP_INSIGHT_COOLDOWN": check(c.InsightCooldown, notNegative),

		"CHATKEEP_TRANSCRIPTS":   check(c.Transcripts, folderOrBucket),
		"CHATKEEP_SYNC_INTERVAL": check(c.SyncInterval, notNegative),
		"CHATKEEP_S3_ENDPOINT":   check(c.S3Endpoint, HTTPURL),
		"CHATKEEP_S3_ACCESS_KEY": check(c.S3AccessKey, neededByBucket, neededBy("CHATKEEP_S3_SESSION_TOKEN", c.S3SessionToken)),
		"CHATKEEP_S3_SECRET":     check(c.S3Secret, neededBy("CHATKEEP_S3_ACCESS_KEY", c.S3AccessKey)),
	}.Filter()
}

// HTTPURL accepts an empty string or an absolute http or https address.
var HTTPURL = validation.NewStringRule(func(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != ""
}, "must be an address that starts with http:// or https://")

var natsURLs = validation.NewStringRule(func(addresses string) bool {
	return !slices.ContainsFunc(strings.Split(addresses, ","), func(address string) bool {
		u, err := url.Parse(strings.TrimSpace(address))
		return err != nil || !slices.Contains([]string{"nats", "tls", "ws", "wss"}, u.Scheme) || u.Host == ""
	})
}, "must be an address that starts with nats://, tls://, ws:// or wss://")

var headerName = validation.NewStringRule(httpguts.ValidHeaderFieldName,
	"must be the name of one header, such as X-Forwarded-For")

var domainName = is.DNSName.Error("must be a domain such as example.com, with no @ or *")

func neededBy(name, value string) validation.Rule {
	return validation.Required.When(value != "").Error("must be set together with " + name)
}

func oneOf(words ...string) validation.Rule {
	allowed := make([]any, len(words))
	for i, word := range words {
		allowed[i] = word
	}
	return validation.In(allowed...).Error("must be one of " + strings.Join(words, ", "))
}
