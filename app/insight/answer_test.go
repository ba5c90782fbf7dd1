package insight

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

const valid = `{"summary":"A {refund}.","topics":["billing"],"sentiment":"negative","resolved":true,"language":"en"}`

func TestJSONIsFoundWhateverSurroundsIt(t *testing.T) {
	want := findings{"A {refund}.", Insights{[]string{"billing"}, "negative", true, "en"}}
	for _, answer := range []string{
		valid,
		"```json\n" + valid + "\n```",
		"Sure {of course}! Here: " + valid + " Hope that helps }",
		"[" + valid + "]",
		`The user wrote {"a": 1}. ` + valid + ` And {"b": 2}.`,
		"Draft: " + strings.Replace(valid, "true", "false", 1) + " Final: " + valid,
		strings.Repeat("{", 1<<20) + valid,
		`{"summary":" A\n{refund}. ","insights":{"topics":["Billing","billing ",7,""],` +
			`"sentiment":"Negative","resolved":"true","language":"EN"}}`,
	} {
		if got, err := parseAnswer(answer); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%.80q gives %+v, %v", answer, got, err)
		}
	}
}

func TestABadAnswerIsRefusedByName(t *testing.T) {
	for answer, want := range map[string]string{
		" \n":                "wrote nothing",
		"I cannot.":          "no JSON object",
		valid[:len(valid)-9]: "no JSON object",
		strings.Replace(valid, `"A {refund}."`, `["a"]`, 1): "no summary",
		strings.Replace(valid, "negative", "furious", 1):    `"furious"`,
		strings.Replace(valid, "true", `"partly"`, 1):       "resolved",
	} {
		if _, err := parseAnswer(answer); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", answer, err, want)
		}
	}
}

func FuzzWhatIsAcceptedIsValid(f *testing.F) {
	f.Add(valid)
	manyTopics := strings.Repeat(`"a","b","c","d","e","f",`, 2) + `"` + strings.Repeat("é", 99) + `"`
	f.Add(strings.Replace(valid, `"billing"`, manyTopics, 1))
	f.Add(strings.Replace(valid, "refund", strings.Repeat("語", 2000), 1))
	f.Fuzz(func(t *testing.T, answer string) {
		got, err := parseAnswer(answer)
		tooLong := func(topic string) bool { return utf8.RuneCountInString(topic) > maxTopic }
		if err == nil && (got.summary == "" || utf8.RuneCountInString(got.summary) > maxSummary ||
			!slices.Contains(sentiments, got.Sentiment) || len(got.Topics) > maxTopics ||
			slices.ContainsFunc(got.Topics, tooLong)) {
			t.Errorf("accepted %+v", got)
		}
	})
}
