package webui

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// unusedOpenAI is the connection that every Open WebUI begins with. Without a key it serves nothing.
const unusedOpenAI = "https://api.openai.com/v1"

// Connection is a server of models.
type Connection struct {
	URL, Key string
	Headers  map[string]string
	// Ollama and Responses name its API. Otherwise that is Chat Completions.
	Ollama, Responses bool

	// prefix is put before the ids of its models, and models lists them if the admin has.
	prefix string
	models []string
	// foreign means that it takes a sign-in or addresses that Chatkeep has no way to make.
	foreign bool
}

// settings are what is read of the table config.
type settings struct {
	defaultModel string
	connections  []*Connection
	// functions are the ids of the plugins, some of which act as models.
	functions []string
}

// readSettings reads one row for each setting, or else the single JSON object of older versions.
func (s *Source) readSettings(ctx context.Context) (*settings, error) {
	var whole gjson.Result
	byKey := map[string]gjson.Result{}
	err := s.each(ctx, "config", "key value data", func(r row) {
		if s.hasColumn("config", "key") {
			byKey[r.text("key")] = r.json("value")
		} else {
			whole = r.json("data")
		}
	})
	if err != nil {
		return nil, err
	}
	get := func(key string) gjson.Result {
		if value, found := byKey[key]; found {
			return value
		}
		return whole.Get(key)
	}

	read := &settings{connections: slices.Concat(
		readConnections(get, "openai", "api_base_urls"), readConnections(get, "ollama", "base_urls"),
	)}
	read.defaultModel, _, _ = strings.Cut(get("ui.default_models").Str, ",")
	return read, s.each(ctx, "function", "id", func(r row) { read.functions = append(read.functions, r.text("id")) })
}

func readConnections(get func(key string) gjson.Result, api, urls string) (connections []*Connection) {
	if get(api+".enable").Type == gjson.False {
		return nil
	}
	configs, keys := get(api+".api_configs").Map(), get(api+".api_keys")
	for i, url := range get(api + "." + urls).Array() {
		config, found := configs[strconv.Itoa(i)]
		if !found {
			config = configs[url.Str] // as early versions had it
		}
		auth := config.Get("auth_type").Str
		c := &Connection{
			URL: strings.TrimRight(url.Str, "/"), Key: keys.Get(strconv.Itoa(i)).Str, Headers: map[string]string{},
			Ollama: api == "ollama", Responses: config.Get("api_type").Str == "responses",
			prefix: config.Get("prefix_id").Str, models: keptList(config.Get("model_ids")),
			foreign: config.Get("azure").Bool() || config.Get("provider").Str == "azure" ||
				!slices.Contains([]string{"", "bearer", "none"}, auth),
		}
		if c.Ollama {
			c.Key = config.Get("key").Str
		}
		if auth == "none" {
			c.Key = ""
		}
		for name, value := range config.Get("headers").Map() {
			c.Headers[name] = value.String()
		}
		if config.Get("enable").Type != gjson.False && c.URL != "" && (c.URL != unusedOpenAI || c.Key != "") {
			connections = append(connections, c)
		}
	}
	return connections
}

// connectionOf finds the server of a model, and the model's name there. Open WebUI asks its servers
// for their models and does not store the answer, so the connection is nil unless just one can be it.
// A wrong guess could send a chat that was held with a local model to a hosted one.
func (s *settings) connectionOf(id string) (*Connection, string) {
	isPlugin := func(function string) bool { return id == function || strings.HasPrefix(id, function+".") }
	if slices.ContainsFunc(s.functions, isPlugin) {
		return nil, id
	}
	var named, open []*Connection
	for _, c := range s.connections {
		name, prefixed := c.nameOf(id)
		switch {
		case c.prefix != "" && !prefixed, len(c.models) > 0 && !slices.Contains(c.models, name):
		case prefixed || len(c.models) > 0:
			named = append(named, c)
		default:
			open = append(open, c)
		}
	}
	candidates := named
	if len(named) == 0 {
		candidates = slices.DeleteFunc(slices.Clone(open), func(c *Connection) bool { return !c.looksLikeOwn(id) })
	}
	if len(candidates) == 0 {
		candidates = open
	}
	if len(candidates) != 1 {
		return nil, id
	}
	name, _ := candidates[0].nameOf(id)
	if candidates[0].foreign {
		return nil, name
	}
	return candidates[0], name
}

// looksLikeOwn goes by Ollama's names having a tag, as in llama3:8b. Others' have one only after a vendor's name.
func (c *Connection) looksLikeOwn(id string) bool {
	hasTag := strings.Contains(id, ":")
	if c.Ollama {
		return hasTag
	}
	return !hasTag || strings.Contains(id, "/")
}

func (c *Connection) nameOf(id string) (name string, prefixed bool) {
	if c.prefix == "" {
		return id, false
	}
	return strings.CutPrefix(id, c.prefix+".")
}
