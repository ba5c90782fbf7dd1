package mcp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pocketbase/dbx"
	"github.com/tidwall/pretty"

	"github.com/chatkeep/chatkeep/app/plaintext"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// entry is one server in the config file.
type entry struct {
	Command string            `json:"command"`
	Args    []scalar          `json:"args"`
	Env     map[string]scalar `json:"env"`
	Dir     string            `json:"cwd"`
	// Shared has all users call one process, for a program that cannot run twice.
	Shared bool `json:"shared"`

	URL     string            `json:"url"`
	Headers map[string]string `json:"headers"`

	Disabled bool `json:"disabled"`

	name string
	// writtenURL is URL before its variables were filled in.
	writtenURL string
	// fault says why the entry cannot be used.
	fault string
}

func (e entry) isProgram() bool { return e.Command != "" }

// scalar is a text that may be written as a number or a boolean, as in "PORT": 8080.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if bytes.ContainsAny(data[:1], `"[{n`) {
		return json.Unmarshal(data, (*string)(s))
	}
	*s = scalar(data)
	return nil
}

// readFile returns the entries by slug. Without a path there are none.
func readFile(path string) (map[string]entry, error) {
	if path == "" {
		return nil, nil
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	entries, err := parseFile(content, os.LookupEnv)
	return entries, problem.Wrap(err, "%s", path)
}

// parseFile takes the file as editors and other MCP clients save it: in any encoding, with
// comments and trailing commas, and with settings of their own.
func parseFile(content []byte, lookUp func(string) (string, bool)) (map[string]entry, error) {
	text, _ := plaintext.Decode(content)
	plain := pretty.Spec([]byte(text)) // which keeps every offset
	var file struct {
		MCPServers map[string]entry `json:"mcpServers"`
		Servers    map[string]entry `json:"servers"` // as VS Code calls them
	}
	if err := json.Unmarshal(plain, &file); err != nil {
		return nil, locate(err, plain)
	}
	named := file.MCPServers
	if named == nil {
		named = file.Servers
	}
	if named == nil {
		return nil, errors.New(`the file has no "mcpServers" object`)
	}

	entries := map[string]entry{}
	for _, name := range slices.Sorted(maps.Keys(named)) {
		e, slug := named[name], slugFor(name)
		if e.Disabled {
			continue
		}
		if err := checkSlug(slug); err != nil {
			return nil, fmt.Errorf("rename the server %q: %w", name, err)
		}
		if other, taken := entries[slug]; taken {
			return nil, fmt.Errorf("rename the server %q or %q: both have the slug %s", other.name, name, slug)
		}
		e.name = name
		entries[slug] = e.resolved(lookUp)
	}
	return entries, nil
}

// locate adds the line to an error of the JSON decoder.
func locate(err error, content []byte) error {
	var offset int64
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = syntax.Offset
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		offset = wrong.Offset
		err = fmt.Errorf("%s cannot be a JSON %s", cmp.Or(wrong.Field, "this value"), wrong.Value)
	}
	before := content[:min(int(offset), len(content))]
	return fmt.Errorf("line %d: %w", 1+bytes.Count(before, []byte("\n")), err)
}

// variable matches ${NAME}, ${env:NAME} and ${NAME:-default}.
var variable = regexp.MustCompile(`\$\{(?:env:)?(\w+)(:-[^}]*)?\}`)

// resolved fills in the entry's variables from Chatkeep's environment, and notes what is wrong with it.
// Such a fault costs only this server.
func (e entry) resolved(lookUp func(string) (string, bool)) entry {
	var unset []string
	expand := func(text string) string {
		return variable.ReplaceAllStringFunc(text, func(written string) string {
			match := variable.FindStringSubmatch(written)
			value, set := lookUp(match[1])
			if fallback, given := strings.CutPrefix(match[2], ":-"); given {
				return cmp.Or(value, fallback)
			}
			if !set {
				unset = append(unset, match[1])
				return written
			}
			return value
		})
	}
	for i, arg := range e.Args {
		e.Args[i] = scalar(expand(string(arg)))
	}
	unset = nil // an argument may be a script, with variables of its own
	for name, value := range e.Env {
		e.Env[name] = scalar(expand(string(value)))
	}
	for name, value := range e.Headers {
		e.Headers[name] = expand(value)
	}
	if e.isProgram() {
		e.URL = ""
	}
	e.Command, e.Dir, e.writtenURL, e.URL = expand(e.Command), expand(e.Dir), e.URL, expand(e.URL)
	e.Shared = e.Shared && e.isProgram()

	switch {
	case len(unset) > 0:
		e.fault = fmt.Sprintf("its entry uses the variable %s, which is not set for Chatkeep", slices.Min(unset))
	case !e.isProgram() && !isHTTP(e.URL):
		e.fault = `its entry needs a "command", or a "url" that starts with http:// or https://`
	case records.CheckHeaders(e.Headers) != nil:
		e.fault = "its entry has a header that is not valid in HTTP"
	}
	return e
}

// storeFile gives each entry a record, in which admins see its tools and confirm them.
func (r *Registry) storeFile(entries map[string]entry) error {
	for slug, e := range entries {
		record, err := records.First[Record](r.app, dbx.HashExp{"slug": slug})
		if errors.Is(err, problem.ErrNotFound) {
			record, err = records.New[Record](r.app)
		}
		switch {
		case err != nil:
			return err
		case record.IsNew():
			record.SetSlug(slug)
			record.SetName(e.name)
			record.SetFromFile(true)
		case !record.FromFile():
			return fmt.Errorf("rename the server %q: an admin has added one with the slug %s", e.name, slug)
		case record.URL() == e.writtenURL:
			continue
		}
		record.SetURL(e.writtenURL)
		if e.isProgram() {
			record.SetAuth(authNone)
		}
		if err := r.app.Save(record); err != nil {
			return fmt.Errorf("save the server %q: %w", e.name, err)
		}
	}
	return nil
}
