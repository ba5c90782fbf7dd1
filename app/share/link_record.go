package share

const linksCollection = "shares"

// linkRecord is a stored share link. It lists the ids of the messages that it shows.
type linkRecord struct{ secretRecord }

func (*linkRecord) CollectionName() string { return linksCollection }

func (l *linkRecord) Session() string    { return l.GetString("session") }
func (l *linkRecord) Title() string      { return l.GetString("title") }
func (l *linkRecord) Messages() []string { return l.GetStringSlice("messages") }

func (l *linkRecord) SetSession(v string)    { l.SetRaw("session", v) }
func (l *linkRecord) SetTitle(v string)      { l.SetRaw("title", v) }
func (l *linkRecord) SetMessages(v []string) { l.Set("messages", v) }
