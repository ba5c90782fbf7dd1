package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	listTimeout    = 10 * time.Second
	connectTimeout = 20 * time.Second
	// startTimeout leaves time for npx or uvx to download a program.
	startTimeout = 2 * time.Minute
)

// lastWithHandshake is the last version of MCP that opens with initialize.
const lastWithHandshake = "2025-11-25"

// userError is fit for any user. Other errors may name addresses and files, and are for admins.
type userError string

func (e userError) Error() string { return string(e) }

const (
	errDown         = userError("its server is down; an admin can see why in Admin, Tools")
	errConnecting   = userError("its server has not answered yet")
	errNoAnswer     = userError("its server did not answer in time")
	errReconfigured = userError("its server's settings have just changed; try again")
	errSignIn       = userError("you have not connected your account to it; do so in Settings, Account")
	errMoreScopes   = userError("it needs further permissions; connect your account to it again in Settings, Account")
)

func needsSignIn(err error) bool { return errors.Is(err, errSignIn) || errors.Is(err, errMoreScopes) }

func forUsers(err error) error {
	if err == nil {
		return nil
	}
	if fit, ok := errors.AsType[userError](err); ok {
		return fit
	}
	return errDown
}

// forAdmins is the text of a record's error.
func forAdmins(err error) string {
	if err == nil {
		return ""
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return "the server did not answer in time"
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err // without the address, which may hold a secret from the config file
	}
	text := err.Error()
	return strings.ToValidUTF8(text[:min(len(text), 3000)], "")
}

// newClient returns a client that offers servers nothing: no roots, no sampling and no questions to the user.
func newClient(onToolsChanged func()) *sdk.Client {
	options := &sdk.ClientOptions{
		Capabilities: &sdk.ClientCapabilities{},
		// The SDK would answer input_required by sending the call again.
		MultiRoundTrip: &sdk.MultiRoundTripOptions{Disabled: true},
	}
	if onToolsChanged != nil {
		options.ToolListChangedHandler = func(context.Context, *sdk.ToolListChangedRequest) { onToolsChanged() }
	}
	return sdk.NewClient(&sdk.Implementation{Name: "chatkeep", Title: "Chatkeep", Version: "1"}, options)
}

// open starts a session and lists its tools.
func (s *server) open(
	ctx context.Context, who holder, onToolsChanged func(),
) (*sdk.ClientSession, []Definition, error) {
	if s.fault != "" {
		return nil, nil, errors.New(s.fault)
	}
	if s.isProgram() {
		ctx, cancel := context.WithTimeout(ctx, startTimeout)
		defer cancel()
		return s.openProgram(ctx, newClient(onToolsChanged))
	}

	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	// When the SDK gives up on the stream of notifications it ends the session, with all its
	// calls. So only the common connection listens, since it carries none.
	listens := who == common
	if !listens {
		onToolsChanged = nil
	}
	ctx, exchange := withExchange(ctx, false)
	session, tools, err := connect(ctx, newClient(onToolsChanged), s.httpTransport(who.user, listens), "")
	if err != nil {
		return nil, nil, s.explainRefusal(exchange, err)
	}
	return session, tools, nil
}

// openProgram tries the older opening first. Over a pipe, many older programs answer the
// newer one with silence or a crash, while a program that knows only the newer one says so.
func (s *server) openProgram(ctx context.Context, client *sdk.Client) (*sdk.ClientSession, []Definition, error) {
	first := s.newProgram()
	session, tools, err := connect(ctx, client, first, lastWithHandshake)
	if _, refused := errors.AsType[*jsonrpc.Error](err); refused {
		if session, tools, err := connect(ctx, client, s.newProgram(), ""); err == nil {
			return session, tools, nil
		}
	}
	if err != nil {
		return nil, nil, first.explain(err)
	}
	return session, tools, nil
}

// connect asks for the given version of MCP, or for the newest.
func connect(
	ctx context.Context, client *sdk.Client, transport sdk.Transport, version string,
) (*sdk.ClientSession, []Definition, error) {
	session, err := client.Connect(ctx, transport, &sdk.ClientSessionOptions{ProtocolVersion: version})
	if err != nil {
		return nil, nil, err
	}
	tools, err := listTools(ctx, session)
	if err != nil {
		_ = session.Close() // the listing's error says more
		return nil, nil, fmt.Errorf("list the tools: %w", err)
	}
	return session, tools, nil
}

func listAgain(ctx context.Context, session *sdk.ClientSession) ([]Definition, error) {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	return listTools(ctx, session)
}
