package replies

import (
	"bufio"
	"context"
	"encoding/json/jsontext"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/chatkeep/chatkeep/bench/measure"
	"github.com/chatkeep/chatkeep/tests/harness"
)

// openWebUIFolder is where `make bench-open-webui` installs it.
const openWebUIFolder = "../../.tools/open-webui/"

// A hundred new chats within a second can exhaust Open WebUI's connections to its database, and its
// patience for the lock. Failed replies would overstate its cost, so it is sent them as it takes them.
var startsAtOnce = flag.Int("open-webui-starts", 4, "how many of Open WebUI's replies may await their first text")

// An app is a contestant that has users, whose pages stay connected.
type app interface {
	contestant
	// openPages connects a page for each of the next n replies.
	openPages(n int) (closeAll func())
}

// BenchmarkOpenWebUI compares Chatkeep with the real Open WebUI. Only one of them runs at a time.
// Each keeps its data folder over the rounds, because Open WebUI is slow to make one and its users.
func BenchmarkOpenWebUI(b *testing.B) {
	if _, err := os.Stat(openWebUIFolder + "installed"); err != nil {
		b.Skip("Open WebUI is not installed: `make bench-open-webui` installs it, and runs this")
	}
	m := newModel(b)
	ours := &standing{name: "Chatkeep", app: enterChatkeepWithPages(b, m)}
	ours.app.kill()
	theirs := &standing{name: "Open WebUI", app: enterOpenWebUI(b, m)}
	theirs.app.kill()
	both := []*standing{ours, theirs}
	for round := range *rounds {
		for _, s := range both {
			s.playRound(b, m, round == *rounds-1)
		}
	}

	measure.Table("100 replies at 30 tokens/s",
		"Exact", "CPU a token", "Median delay", "p99 lateness", "Peak memory", "Idle memory", "Time to start")
	for _, s := range both {
		o := summarize(s.outcomes)
		measure.Row("%s | %.0f | %.0f µs | %.1f ms | %.0f ms | %.0f MB | %.0f MB | %.2f s", s.name,
			o.exact, o.cpu, o.median, o.late, o.memory, measure.Median(s.idle), measure.Median(s.starts).Seconds())
	}
	measure.Table("kill -9 during 100 replies", "Bytes shown", "Shown and lost", "Replies finished")
	for _, s := range both {
		measure.Row("%s | %s", s.name, s.killed)
	}
	measure.Table("Target: a tenth of Open WebUI's", "Result", "")
	target := func(name string, ours, theirs float64) {
		measure.Row("%s | 1/%.1f | %s", name, theirs/ours, measure.Verdict(ours <= theirs/10))
	}
	target("CPU a token", summarize(ours.outcomes).cpu, summarize(theirs.outcomes).cpu)
	target("Peak memory", summarize(ours.outcomes).memory, summarize(theirs.outcomes).memory)
	target("Idle memory", measure.Median(ours.idle), measure.Median(theirs.idle))
}

// standing is an app with its figures of each round so far.
type standing struct {
	name     string
	app      app
	starts   []time.Duration
	idle     []float64 // MB
	outcomes []outcome
	killed   string
}

// playRound starts the app, measures it, and leaves it stopped. The last round ends with a kill during replies.
func (s *standing) playRound(b *testing.B, m *model, last bool) {
	began := time.Now()
	s.app.start()
	defer s.app.kill()
	s.starts = append(s.starts, time.Since(began))

	time.Sleep(2 * time.Second)
	var idle float64
	for _, pid := range s.app.pids() {
		resident, _ := measure.Memory(b, pid)
		idle += resident
	}
	s.idle = append(s.idle, idle)

	s.warmUp(b, m)
	closePages := s.app.openPages(hundredReplies.replies)
	o := hundredReplies.measure(b, m, s.app)
	closePages()
	if int(o.exact) < hundredReplies.replies {
		b.Fatalf("%s gave only %.0f exact replies, so its cost for a token cannot be compared", s.name, o.exact)
	}
	s.outcomes = append(s.outcomes, o)

	if last {
		defer s.app.openPages(hundredReplies.replies)()
		s.killed = killDuringReplies(b, m, s.app)
	}
}

// warmUp also reads its replies back, which proves that what a kill seems to lose was not just overlooked.
func (s *standing) warmUp(b *testing.B, m *model) {
	few := load{replies: 5, tokens: 100}
	defer s.app.openPages(few.replies)()
	shown := few.run(b.Context(), m, s.app)
	for _, r := range append(shown, reread(b.Context(), s.app, shown, patience)...) {
		if r.err != nil {
			b.Fatal(s.name, ": ", r.err)
		}
	}
}

// chatkeepWithPages has each user follow the changes to their chats, as the web app does.
type chatkeepWithPages struct{ *chatkeep }

func enterChatkeepWithPages(b *testing.B, m *model) app {
	c := enterChatkeepUntitled(b, m).(*chatkeep)
	c.users = c.users[:hundredReplies.replies]
	return chatkeepWithPages{c}
}

func (c chatkeepWithPages) openPages(n int) func() {
	c.sends.Store(-1) // so that the first n users send
	var connections []*harness.Realtime
	for _, user := range c.users[:n] {
		connections = append(connections, user.Realtime("chat/me"))
	}
	return func() {
		for _, connection := range connections {
			connection.Close()
		}
	}
}

func (c chatkeepWithPages) pids() []int { return measure.Family(c.server.PID()) }

// openWebUI has a user for each reply, because it sends a reply's events to all of its user's pages.
type openWebUI struct {
	b      *testing.B
	model  *model
	server *harness.OpenWebUI
	users  []*harness.Client
	unused chan *page
	// starting has an element for each reply that is sent and has no text yet.
	starting chan struct{}
	pages    sync.Map // prompt → its page
}

func enterOpenWebUI(b *testing.B, m *model) app {
	routes := http.NewServeMux()
	routes.Handle("POST /v1/chat/completions", m)
	routes.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"object":"list","data":[{"id":"scripted","object":"model"}]}`)
	})
	provider := httptest.NewServer(routes)
	b.Cleanup(func() { provider.CloseClientConnections(); provider.Close() })

	server := harness.StartOpenWebUI(b, openWebUIFolder+"bin/open-webui", provider.URL+"/v1")
	account := func(name string) harness.Fields {
		email := name + "@example.com"
		return harness.Fields{"name": email, "email": email, "password": harness.Password, "role": "user"}
	}
	admin := server.As(server.Guest().Post("/api/v1/auths/signup", account("admin")))
	admin.Post("/api/v1/models/create", harness.Fields{
		"id": "scripted", "name": "scripted", "meta": harness.Fields{}, "params": harness.Fields{},
		"access_grants": []harness.Fields{{"principal_type": "user", "principal_id": "*", "permission": "read"}},
	}).OK()

	logins := make([]harness.Response, hundredReplies.replies)
	var signUps errgroup.Group
	signUps.SetLimit(4) // most of the time goes to hashing the password, which any core can do
	for i := range logins {
		signUps.Go(func() (err error) {
			logins[i], err = admin.Try(http.MethodPost, "/api/v1/auths/add", account(fmt.Sprint("sender", i)))
			return err
		})
	}
	if err := signUps.Wait(); err != nil {
		b.Fatal(err)
	}
	w := &openWebUI{b: b, model: m, server: server, starting: make(chan struct{}, *startsAtOnce)}
	for _, login := range logins {
		w.users = append(w.users, server.As(login))
	}
	return w
}

func (w *openWebUI) openPages(n int) func() {
	ctx, closeAll := context.WithCancel(w.b.Context())
	model := jsontext.Value(w.users[0].Get("/api/models").OK().At(`data.#(id=="scripted")`).Raw)
	w.unused = make(chan *page, n)
	for _, user := range w.users[:n] {
		p, err := openPage(ctx, w.server.URL, user, model)
		if err != nil {
			w.b.Fatal(err)
		}
		w.unused <- p
	}
	return closeAll
}

func (w *openWebUI) begin(ctx context.Context, prompt string) (string, io.ReadCloser, error) {
	p := <-w.unused
	w.pages.Store(prompt, p)
	stream, out := io.Pipe()
	w.starting <- struct{}{}
	go func() { out.CloseWithError(p.talk(ctx, prompt, out)) }()
	buffered := bufio.NewReader(stream)
	_, err := buffered.Peek(1)
	<-w.starting
	return prompt, struct {
		io.Reader
		io.Closer
	}{buffered, stream}, err
}

func (w *openWebUI) again(ctx context.Context, prompt string) (io.ReadCloser, error) {
	found, _ := w.pages.Load(prompt)
	p := found.(*page)
	if p.chatID == "" {
		return nil, errors.New("no chat was made")
	}
	// Its answer is complete when it comes, so a slow one is waited for and not counted as lost.
	text, err := p.reload(context.WithoutCancel(ctx))
	if err != nil {
		w.b.Error(err)
		return nil, err
	}
	// It stores a reply without the space before its first word, which is no loss.
	if s, _ := w.model.scripts.Load(prompt); text != "" && strings.HasPrefix(s.(*script).text, " "+text) {
		text = " " + text
	}
	return io.NopCloser(strings.NewReader(textLine(text) + doneLine)), nil
}

func (w *openWebUI) pids() []int { return measure.Family(w.server.PID()) }
func (w *openWebUI) kill()       { w.server.Kill() }
func (w *openWebUI) start()      { w.server.Start() }
