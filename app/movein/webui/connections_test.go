package webui

import "testing"

func TestAModelGetsAConnectionOnlyIfOneAloneCanServeIt(t *testing.T) {
	var (
		hosted   = &Connection{URL: "hosted"}
		other    = &Connection{URL: "other"}
		ollama   = &Connection{URL: "ollama", Ollama: true}
		prefixed = &Connection{URL: "prefixed", prefix: "eu"}
		listing  = &Connection{URL: "listing", models: []string{"listed"}}
		azure    = &Connection{URL: "azure", models: []string{"gpt"}, foreign: true}
	)
	for _, c := range []struct {
		connections []*Connection
		id, want    string
	}{
		{nil, "gpt", "none gpt"},
		{[]*Connection{hosted}, "gpt", "hosted gpt"},
		{[]*Connection{hosted}, "vendor/model:free", "hosted vendor/model:free"},
		{[]*Connection{hosted, other}, "gpt", "none gpt"},
		{[]*Connection{hosted, ollama}, "gpt", "hosted gpt"},
		{[]*Connection{hosted, ollama}, "llama3:8b", "ollama llama3:8b"},
		{[]*Connection{hosted, ollama}, "vendor/model:free", "none vendor/model:free"},
		{[]*Connection{ollama}, "llama3", "ollama llama3"},
		{[]*Connection{hosted, prefixed}, "eu.gpt", "prefixed gpt"},
		{[]*Connection{prefixed}, "gpt", "none gpt"},
		{[]*Connection{hosted, listing}, "listed", "listing listed"},
		{[]*Connection{hosted, listing}, "gpt", "hosted gpt"},
		{[]*Connection{hosted, azure}, "gpt", "none gpt"},
		{[]*Connection{hosted}, "plugin.claude", "none plugin.claude"},
	} {
		s := settings{connections: c.connections, functions: []string{"plugin"}}
		connection, name := s.connectionOf(c.id)
		got := "none " + name
		if connection != nil {
			got = connection.URL + " " + name
		}
		if got != c.want {
			t.Errorf("%s among %d connections: got %s, want %s", c.id, len(c.connections), got, c.want)
		}
	}
}
