//go:build services

package services_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os/exec"
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

// useChat sends one message with the AI SDK's own Chat, and prints what a page would see.
const useChat = `
import { Chat } from '@ai-sdk/react';
import { DefaultChatTransport } from 'ai';
const [api, Authorization, text] = process.argv.slice(1);
const chat = new Chat({ transport: new DefaultChatTransport({ api, headers: { Authorization } }) });
const shown = () => chat.messages[1]?.parts.map((part) => part.text).join('');
const watch = setInterval(() => shown() && (console.log('streaming'), clearInterval(watch)), 10);
await chat.sendMessage({ text });
clearInterval(watch);
console.log([chat.status, chat.error?.name, shown()].join('|'));
`

func TestUseChatSeesACrashBehindAnHTTP10Proxy(t *testing.T) {
	for name, route := range map[string]func(*testing.T, string) string{
		"nginx":             func(_ *testing.T, upstream string) string { return upstream },
		"nginx and a relay": startRelay,
	} {
		t.Run(name, func(t *testing.T) {
			model := harness.NewModel(t)
			server := harness.Start(t, model.Env())
			ann := server.Member()
			proxy := startPlainNginx(t, route(t, strings.TrimPrefix(server.URL, "http://")))

			for _, c := range []struct{ prompt, want string }{{"Whole", "ready||one two"}, {"Killed", "error|TypeError|one"}} {
				gate := harness.NewGate(1)
				model.On(c.prompt, harness.Reply{Text: "one two", Gate: gate})
				page := exec.CommandContext(t.Context(), "node", "--input-type=module", "-e", useChat,
					"http://"+proxy+"/api/ai-sdk", ann.Token, c.prompt)
				page.Dir, page.Stderr = "../../examples", t.Output()
				stdout, err := page.StdoutPipe()
				if err != nil || page.Start() != nil {
					t.Fatal("node does not start", err)
				}
				lines := bufio.NewScanner(stdout)
				if lines.Scan(); lines.Text() != "streaming" {
					t.Fatalf("the page printed %q", lines.Text())
				}
				if c.prompt == "Killed" {
					server.Kill()
				}
				gate.Open()
				if lines.Scan(); strings.TrimSpace(lines.Text()) != c.want {
					t.Errorf("the page ended with %q, want %q", lines.Text(), c.want)
				}
				if err := page.Wait(); err != nil {
					t.Error(err)
				}
			}
		})
	}
}

// startPlainNginx proxies in HTTP/1.0, as nginx long did by default.
func startPlainNginx(t *testing.T, upstream string) (address string) {
	address = harness.FreeAddress(t)
	runNginx(t, t.TempDir(), fmt.Sprintf(
		"access_log off; server { listen %s; location / { proxy_pass http://%s; proxy_http_version 1.0; } }",
		address, upstream))
	harness.Eventually(t, "nginx to listen", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	return address
}

// startRelay passes connections on, and ends them cleanly whatever happens, as Docker's port proxy does.
func startRelay(t *testing.T, upstream string) (address string) {
	listener, err := net.Listen("tcp", harness.FreeAddress(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	relay := func(client net.Conn) {
		defer client.Close()
		server, err := net.Dial("tcp", upstream)
		if err != nil {
			return
		}
		defer server.Close()
		go func() { _, _ = io.Copy(server, client) }()
		_, _ = io.Copy(client, server)
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go relay(client)
		}
	}()
	return listener.Addr().String()
}
