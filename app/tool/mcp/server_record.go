package mcp

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/records"
)

// Servers is the collection of MCP servers.
const Servers = "tool_servers"

// The values of a Record's Auth and Approval.
const (
	authNone  = "none"
	authOAuth = "oauth"

	approveWrites = "writes"
	approveNever  = "never"
)

var (
	// Secrets are the fields that can be written but never read.
	Secrets = []string{"headers", "clientSecret"}
	// ownFields are Chatkeep's to write.
	ownFields = []string{"headerNames", "confirmed", "tools", "error", "fromFile"}
	// listingFields are those that a listing of the server's tools writes.
	listingFields = []string{"tools", "error", "readOnly", "confirmed"}
)

// Record is an MCP server as it is stored. It never names a program.
type Record struct{ core.BaseRecordProxy }

// AsRecord gives a record of Servers its type.
func AsRecord(record *core.Record) *Record { return records.As[Record](record) }

func (*Record) CollectionName() string { return Servers }

func (r *Record) Slug() string         { return r.GetString("slug") }
func (r *Record) Name() string         { return r.GetString("name") }
func (r *Record) URL() string          { return r.GetString("url") }
func (r *Record) Auth() string         { return r.GetString("auth") }
func (r *Record) ClientID() string     { return r.GetString("clientId") }
func (r *Record) ClientSecret() string { return r.GetString("clientSecret") }
func (r *Record) Approval() string     { return r.GetString("approval") }
func (r *Record) Failure() string      { return r.GetString("error") }
func (r *Record) FromFile() bool       { return r.GetBool("fromFile") }

func (r *Record) SetSlug(v string)         { r.SetRaw("slug", v) }
func (r *Record) SetName(v string)         { r.SetRaw("name", v) }
func (r *Record) SetURL(v string)          { r.SetRaw("url", v) }
func (r *Record) SetAuth(v string)         { r.SetRaw("auth", v) }
func (r *Record) SetClientID(v string)     { r.SetRaw("clientId", v) }
func (r *Record) SetClientSecret(v string) { r.SetRaw("clientSecret", v) }
func (r *Record) SetApproval(v string)     { r.SetRaw("approval", v) }
func (r *Record) SetFailure(v string)      { r.SetRaw("error", v) }
func (r *Record) SetFromFile(v bool)       { r.SetRaw("fromFile", v) }

// Stored is the record as it was read, before any change.
func (r *Record) Stored() *Record { return AsRecord(r.Original()) }

// Headers go with every request to the server.
func (r *Record) Headers() (map[string]string, error) {
	return records.JSON[map[string]string](r.Record, "headers")
}

// ReadOnly names the tools that an admin has confirmed to only read.
func (r *Record) ReadOnly() ([]string, error) { return records.JSON[[]string](r.Record, "readOnly") }

// Confirmed has the fingerprint that each tool in ReadOnly had when it was confirmed.
// A tool that was confirmed before the server had listed it is missing until then.
func (r *Record) Confirmed() map[string]string {
	confirmed, _ := records.JSON[map[string]string](r.Record, "confirmed") // only SetConfirmed writes it
	return confirmed
}

// Tools is what the server listed last.
func (r *Record) Tools() []Definition {
	tools, _ := records.JSON[[]Definition](r.Record, "tools") // only SetTools writes it
	return tools
}

func (r *Record) SetReadOnly(v []string)           { r.Set("readOnly", records.JSONList(v)) }
func (r *Record) SetConfirmed(v map[string]string) { r.Set("confirmed", v) }
func (r *Record) SetTools(v []Definition)          { r.Set("tools", append([]Definition{}, v...)) }

// moved reports whether the record now leads to another server, or signs in to it in another way.
func (r *Record) moved() bool {
	return len(records.Changed(r.Record, r.Original(), "url", "auth", "clientId")) > 0
}

// listingChanged reports whether what a listing writes differs from what is stored.
func (r *Record) listingChanged() bool {
	return len(records.Changed(r.Record, r.Original(), listingFields...)) > 0
}

func (r *Record) copyListing(from *Record) {
	for _, field := range listingFields {
		r.SetRaw(field, from.GetRaw(field))
	}
}
