package sharing

import (
	"io"
	"mime/quotedprintable"
	"net"
	"net/http"
	"net/textproto"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chatkeep/chatkeep/tests/harness"
)

// receiveMail answers as a mail server does, and passes on the first mail that it is given.
func receiveMail(listener net.Listener, mail chan<- string) {
	connection, err := listener.Accept()
	if err != nil {
		return
	}
	client := textproto.NewConn(connection)
	defer client.Close()
	for answer := "220 ready"; client.PrintfLine("%s", answer) == nil; {
		command, err := client.ReadLine()
		if err != nil {
			return
		}
		answer = "250 ok"
		if command == "DATA" {
			_ = client.PrintfLine("354 go on") // a failure shows as an empty mail
			body, _ := io.ReadAll(client.DotReader())
			_, html, _ := strings.Cut(string(body), "text/html")
			decoded, _ := io.ReadAll(quotedprintable.NewReader(strings.NewReader(html)))
			mail <- string(decoded)
		}
	}
}

func TestAResetMailRevokesFeeds(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	mail := make(chan string, 1)
	go receiveMail(listener, mail)

	server := harness.Start(t)
	smtp := fields{"enabled": true, "host": "127.0.0.1", "port": listener.Addr().(*net.TCPAddr).Port}
	server.Superuser().Do(http.MethodPatch, "/api/settings", fields{"smtp": smtp}).OK()
	feed := follow(server.Owner(), "").OK().Str("urls.json")
	server.Guest().Post("/api/collections/users/request-password-reset", fields{"email": harness.OwnerEmail}).OK()

	var token string
	select {
	case body := <-mail:
		token = regexp.MustCompile(`eyJ[\w.-]+`).FindString(body)
	case <-time.After(time.Minute):
		t.Fatal("no mail came")
	}
	open(server, feed).OK()
	reset := fields{"token": token, "password": "a new password 1", "passwordConfirm": "a new password 1"}
	server.Guest().Post("/api/collections/users/confirm-password-reset", reset).OK()
	open(server, feed).Want(http.StatusNotFound)
}
