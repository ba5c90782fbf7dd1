package documents

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// byTopic knows two subjects, each by two words. Its second model has other dimensions. It takes no long text.
func byTopic(model, text string) []float32 {
	if len(text) > 1000 {
		return nil
	}
	count := func(a, b string) float32 { return float32(strings.Count(text, a) + strings.Count(text, b)) }
	vector := []float32{count("car", "automobile"), count("dog", "puppy"), 0.1}
	if model != "first" {
		vector = append(vector, 0)
		slices.Reverse(vector)
	}
	return vector
}

func (w world) best(question string) string {
	name, _, _ := strings.Cut(w.found(question), " ")
	return name
}

func TestVectorsJoinWordsAndWordsServeAlone(t *testing.T) {
	embedder := h.NewEmbedder(t, byTopic)
	w := start(t, embedder.Env())
	w.add("a.txt", "The car is red, serial QX17")
	w.add("b.txt", "The dog barks. "+filler(15))
	w.equal("by meaning", w.best("automobile"), "a.txt")
	w.equal("a text that had to be shortened", w.best("puppy"), "b.txt")
	w.equal("by a rare word", w.best("harbours"), "b.txt")
	w.server.Owner().Do(http.MethodPatch, "/api/chat/documents/embedding", h.Fields{"model": ""}).Want(400)

	embedder.Down.Store(true)
	w.add("c.txt", "A dog, another dog")
	w.equal("by words", w.found("dogs"), "c.txt b.txt")
	h.Eventually(t, "the cause to show", func() bool {
		return strings.Contains(w.server.Owner().Get("/api/chat/documents/embedding").Str("error"), "Out of order")
	})
	embedder.Down.Store(false)
	h.Eventually(t, "the new file's vector", func() bool { return strings.Contains(w.found("puppy"), "c.txt") })
}

func TestAChangeOfModelEmbedsAgainWhileSearchWorks(t *testing.T) {
	release := make(chan struct{})
	embedder := h.NewEmbedder(t, func(model, text string) []float32 {
		if model == "second" && strings.HasPrefix(text, "The") {
			<-release
		}
		return byTopic(model, text)
	})
	w := start(t)
	defer close(release)
	owner := w.server.Owner()
	provider := owner.Create("providers", h.Fields{"name": "Vectors", "url": embedder.URL}).OK().Str("id")
	choose := func(provider, model string) h.Response {
		return owner.Do(http.MethodPatch, "/api/chat/documents/embedding", h.Fields{"provider": provider, "model": model})
	}
	w.add("a.txt", "The car is red")
	w.equal("without a model", w.found("automobile"), "")

	choose("nosuchprovider0", "first").Want(400)
	embedder.Down.Store(true)
	w.contains("the refusal", choose(provider, "first").Want(400).Body, "Out of order")
	embedder.Down.Store(false)
	choose(provider, "first").OK()
	h.Eventually(t, "the first model's vectors", func() bool { return w.found("automobile") == "a.txt" })

	status := choose(provider, "second").OK()
	w.equal("the progress", status.Num("passages")-status.Num("embedded"), 1)
	w.equal("meanwhile", w.found("cars"), "a.txt")
	release <- struct{}{}
	h.Eventually(t, "the second model's vectors", func() bool { return w.found("automobile") == "a.txt" })

	owner.Update("providers", provider, h.Fields{"pool": "gpu"}).OK()
	w.equal("vectors that count for a pool", owner.Get("/api/chat/documents/embedding").Num("embedded"), 0)
}
