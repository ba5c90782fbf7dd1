package review

import (
	"errors"
	"strings"

	"github.com/pocketbase/dbx"
	"github.com/tidwall/gjson"
)

const topTopics = 12

// Count is how many chats have a value among their insights.
type Count struct {
	Value string `json:"value"`
	Chats int    `json:"chats"`
	// Sample is the insights of one of those chats.
	Sample string `json:"-"`
}

func (r reader) countInsights(o *Overview) error {
	count := func(facet string, into *[]Count) error {
		return r.query(`
			SELECT value, chats, (SELECT insights FROM sessions WHERE id = sampled) AS sample FROM (
				SELECT substr(facet, length({:name}) + 2) AS value, count(*) AS chats, min(f.id) AS sampled
				FROM chats
				CROSS JOIN session_facets f ON f.id = chats.id AND facet > {:name} || ':' AND facet < {:name} || ';'
				GROUP BY facet ORDER BY count(*) DESC, facet LIMIT {:top}
			) ORDER BY chats DESC, value`, dbx.Params{"name": facet, "top": topTopics}).All(into)
	}
	err := errors.Join(count("sentiment", &o.Sentiment), count("resolved", &o.Resolved), count("topic", &o.Topics))
	for i, topic := range o.Topics {
		o.Topics[i].Value = topic.spelling()
	}
	return err
}

// spelling is a topic as it was written, in lower case. Its folded form may be
// misspelled: it has no ß, no dotless i and no final sigma.
func (c Count) spelling() string {
	for _, topic := range gjson.Get(c.Sample, "topics").Array() {
		if foldTopic(topic.String()) == c.Value {
			return strings.ToLower(topic.String())
		}
	}
	return c.Value
}
