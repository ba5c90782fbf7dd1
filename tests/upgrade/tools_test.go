package upgrade_test

import h "github.com/chatkeep/chatkeep/tests/harness"

const (
	lookPrompt  = "Count the jars"
	orderPrompt = "Order more jars"
	lookText    = "Let me look."
	readResult  = `read: {"shelf":1}`
)

// toolRuns is a reply that has ended after a step, and one that has made a step and waits for approval in its second.
type toolRuns struct {
	Finished, Waiting h.Sent
	Pending           string
}

func scriptRuns(model *h.Model) {
	look := h.Use("lab__read", `{"shelf":1}`)
	look.Text = lookText
	model.Run(lookPrompt, look, h.Reply{Text: "There are three."})
	model.Run(orderPrompt, look, h.Use("lab__write", `{"jars":12}`), h.Reply{Text: "Ordered."})
}

func (m *toolRuns) make(w *world) {
	w.AddTools(w.tools, "writes")
	scriptRuns(w.model)
	m.Finished = w.ann.Ask("", lookPrompt)
	m.Waiting = w.ann.Send("", orderPrompt)
	m.Pending = w.ann.AwaitPending(m.Waiting.Task).Str("id")
	w.equal("the second reply", w.ann.Wait(m.Waiting.Task).Str("status"), "waiting")
}

func (m *toolRuns) check(w *world) {
	scriptRuns(w.model)
	calls := w.ann.Status(m.Finished.Task).Str("toolCalls.#.[name,status]")
	w.equal("the finished reply's calls", calls, `[["read","done"]]`)
	w.ann.Ask(m.Finished.Session, "Are you sure?")
	var results []string
	for _, turn := range w.lastCall().Turns {
		for _, result := range turn.Results {
			results = append(results, result.Text)
		}
	}
	w.equal("the results in the next request", results, []string{readResult})

	w.equal("the pending call", w.ann.AwaitPending(m.Waiting.Task).Str("id"), m.Pending)
	w.equal("calls sent before the approval", len(w.tools.Runs()), 0)
	w.ann.Decide(m.Pending, true).OK()
	stream := w.ann.Stream(m.Waiting.Task)
	w.equal("the approved reply", stream.UntilDone(), "completed")
	w.equal("its text", stream.Text, lookText+"\n\nOrdered.")
	w.equal("calls sent in all", len(w.tools.Runs()), 1)
	results = nil
	for _, result := range w.lastCall().Results {
		results = append(results, result.Text)
	}
	w.equal("the results in its last request", results, []string{readResult, `write: {"jars":12}`})
}
