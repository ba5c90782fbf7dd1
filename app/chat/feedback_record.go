package chat

import (
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/records"
)

// Feedback is one author's rating of a message.
type Feedback struct{ core.BaseRecordProxy }

// AsFeedback gives a record of FeedbackCollection its type.
func AsFeedback(record *core.Record) *Feedback { return records.As[Feedback](record) }

func (*Feedback) CollectionName() string { return FeedbackCollection }

func (f *Feedback) Message() string         { return f.GetString("message") }
func (f *Feedback) Session() string         { return f.GetString("session") }
func (f *Feedback) Rating() int             { return f.GetInt("rating") }
func (f *Feedback) Comment() string         { return f.GetString("comment") }
func (f *Feedback) Author() string          { return f.GetString("author") }
func (f *Feedback) ExternalAuthor() string  { return f.GetString("externalAuthor") }
func (f *Feedback) Source() string          { return f.GetString("source") }
func (f *Feedback) Created() types.DateTime { return f.GetDateTime("created") }

func (f *Feedback) SetMessage(v string)         { f.SetRaw("message", v) }
func (f *Feedback) SetSession(v string)         { f.SetRaw("session", v) }
func (f *Feedback) SetRating(v int)             { f.SetRaw("rating", float64(v)) }
func (f *Feedback) SetComment(v string)         { f.SetRaw("comment", v) }
func (f *Feedback) SetAuthor(v string)          { f.SetRaw("author", v) }
func (f *Feedback) SetExternalAuthor(v string)  { f.SetRaw("externalAuthor", v) }
func (f *Feedback) SetSource(v string)          { f.SetRaw("source", v) }
func (f *Feedback) SetCreated(v types.DateTime) { f.SetRaw("created", v) }

// UnroundedRating is the rating as a request gave it, which may not be a whole number.
func (f *Feedback) UnroundedRating() float64 { return f.GetFloat("rating") }
