package ingest

import (
	"regexp"
	"strings"
)

const webChannel = "web"

var (
	transcriptPath = regexp.MustCompile(`^agents/([^/]+)/data/sessions/([^./][^/]*)\.jsonl$`)
	archiveSuffix  = regexp.MustCompile(`\.\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-\d{3}Z\.archived$`)
)

// name is what a session key says about its chat.
type name struct {
	agent string // a slug
	key   string
	// liveKey is the key without an archive's suffix.
	liveKey       string
	channel, user string
}

// nameOf reads a session key, {channel}:{user}, in which the user may hold dots and colons.
func nameOf(agent, key string) (n name, ok bool) {
	n = name{agent: agent, key: key, liveKey: archiveSuffix.ReplaceAllString(key, "")}
	n.channel, n.user, _ = strings.Cut(n.liveKey, ":")
	if n.channel == "bridle" {
		n.channel = webChannel
	}
	return n, n.channel != "" && n.user != ""
}

// nameAt reads the path of a file, which may be no transcript at all.
func nameAt(path string) (name, bool) {
	parts := transcriptPath.FindStringSubmatch(path)
	if parts == nil {
		return name{}, false
	}
	return nameOf(parts[1], parts[2])
}

func (n name) archived() bool { return n.key != n.liveKey }

// live is the name that the chat had before it was archived.
func (n name) live() name {
	n.key = n.liveKey
	return n
}

// thread is the same for a live chat and all its archives, however their channel is spelt.
func (n name) thread() string { return n.agent + "/" + n.channel + ":" + n.user }
