package web

import (
	"cmp"
	"strings"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"golang.org/x/net/http/httpguts"

	"github.com/chatkeep/chatkeep/app/audit"
	"github.com/chatkeep/chatkeep/app/config"
	"github.com/chatkeep/chatkeep/app/problem"
)

// The search services.
const (
	searXNG = "searxng"
	brave   = "brave"
)

// Service is an admin's choice of where searches go. With no Name, they go nowhere.
type Service struct {
	Name string `json:"service" db:"service"`
	// URL is SearXNG's.
	URL string `json:"url" db:"url"`
	// Key is Brave's. An empty one keeps the one that is saved.
	Key string `json:"key" db:"key"`
}

// Settings are what admins see of the Service.
type Settings struct {
	Service         string `json:"service"`
	URL             string `json:"url"`
	HasKey          bool   `json:"hasKey"`
	FromEnvironment bool   `json:"fromEnvironment"`
}

// Settings describes the service in use.
func (s *Server) Settings() (Settings, error) {
	service, err := s.service()
	return Settings{service.Name, service.URL, service.Key != "", s.opts.SearXNGURL != ""}, err
}

func (s *Server) service() (service Service, err error) {
	if s.opts.SearXNGURL != "" {
		return Service{Name: searXNG, URL: s.opts.SearXNGURL}, nil
	}
	err = s.app.DB().Select().From("web_search").One(&service)
	return service, problem.Wrap(err, "read the settings of web search")
}

// Choose saves a service, and forgets the settings of the other.
func (s *Server) Choose(login *core.Record, chosen Service) error {
	if s.opts.SearXNGURL != "" {
		return problem.Invalid("service", "CHATKEEP_SEARXNG_URL sets the search service; unset it to choose another")
	}
	saved, err := s.service()
	if err != nil {
		return err
	}
	var address, key string
	switch chosen.Name {
	case "":
	case searXNG:
		address = strings.TrimSpace(chosen.URL)
		if address == "" || config.HTTPURL.Validate(address) != nil {
			return problem.Invalid("url", "SearXNG needs an address that starts with http:// or https://")
		}
	case brave:
		key = cmp.Or(strings.TrimSpace(chosen.Key), saved.Key)
		if key == "" || !httpguts.ValidHeaderFieldValue(key) {
			return problem.Invalid("key", "Brave Search needs its API key, on one line")
		}
	default:
		return problem.Invalid("service", "must be searxng, brave or empty")
	}
	return audit.RecordWith(s.app, login, audit.Event{Action: "web_search.update"}, func(tx core.App) error {
		_, err := tx.DB().Update("web_search", dbx.Params{"service": chosen.Name, "url": address, "key": key}, nil).Execute()
		return problem.Wrap(err, "save the settings of web search")
	})
}
