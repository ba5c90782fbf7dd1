package reply

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/model"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/app/tool"
)

var (
	webSearch = chat.ToolName{Server: tool.Web, Name: "search"}

	typedAddress = regexp.MustCompile("(?i)\\b(?:https?://|www\\.)[^\\s<>\"`，。、；！？（）「」]+")
)

// toolbox is who calls tools in a step, and which they may call.
type toolbox struct {
	caller tool.Caller
	offer  tool.Offer
	// functions are the caller's own, in their order and under the names that the model sees.
	functions []model.Tool
	// canAsk says that the chat has a person to approve a call.
	canAsk bool
}

// findCaller reads the chat anew, since its tools can be turned off at any time.
func (t *task) findCaller(client *agent.Client) error {
	t.tools = toolbox{}
	if len(client.Tools) == 0 && t.opening.ownSteps == 0 {
		return nil
	}
	session, err := t.runner.chats.Session(access.Server, t.record.Session())
	if err != nil {
		return err
	}
	caller := tool.Caller{
		UserID: session.Owner(), ExternalID: session.ExternalUser(),
		Session: session.Id, Workspace: t.usableWorkspace(session.Workspace()), Group: session.IsGroup(),
		Agent: client.AgentID, BaseAgent: client.BaseID,
	}
	owner, err := records.ByID[access.User](t.runner.app, session.Owner())
	if problem.IgnoreNotFound(err) != nil {
		return err
	}
	if owner != nil {
		caller.ExternalID = cmp.Or(owner.ExternalID(), caller.ExternalID)
	}
	onlyFunctions := t.settings.OnlyFunctions || t.settings.Choices.ToolChoice == model.ToolsRequired
	if !session.ToolsOff() && !onlyFunctions {
		caller.Tools = client.Tools
	}
	if slices.ContainsFunc(caller.Tools, isWebTool) {
		caller.Addresses, err = t.knownAddresses(session)
		if err != nil {
			return err
		}
	}
	t.tools = toolbox{caller: caller, canAsk: session.HasPerson() && (t.settings.CanAsk || !t.record.HasSettings())}
	return nil
}

func isWebTool(entry string) bool { return entry == tool.Web || strings.HasPrefix(entry, tool.Web+"/") }

// offerTools finds the tools for the next step, and notes those that are missing.
func (t *task) offerTools(client *agent.Client) error {
	if err := t.findCaller(client); err != nil {
		return err
	}
	t.tools.offer = t.runner.opts.Tools.Offer(t.ctx, t.tools.caller)
	if t.ctx.Err() != nil { // a stop is not the servers' fault
		return t.ctx.Err()
	}
	for _, notice := range t.tools.offer.Notices {
		t.note(toolsUnavailable, notice)
	}
	t.offerFunctions()
	return nil
}

// forModel lists the tools on offer as a request names them.
func (b toolbox) forModel() (tools []model.Tool) {
	for _, offered := range b.offer.Tools {
		tools = append(tools, model.Tool{
			Name: offered.ModelName, Description: offered.Description, Schema: offered.InputSchema,
		})
	}
	return append(tools, b.functions...)
}

// knownAddresses are those that the user has typed, or a search has returned, on the task's branch.
// They are read from what is stored, so a restart forgets none.
func (t *task) knownAddresses(session *chat.Session) ([]string, error) {
	var addresses []string
	branch, err := t.runner.chats.MentionedAddresses(session.Id, t.id, webSearch)
	for _, prompt := range branch.Prompts {
		for line := range strings.Lines(prompt) {
			// A bot passes on quotes and forwards in this form. They are someone else's words.
			if !session.IsInMessenger() || !strings.HasPrefix(line, "> ") {
				addresses = append(addresses, addressesIn(line)...)
			}
		}
	}
	return append(addresses, branch.Returned...), err
}

// addressesIn gives an address that ends in punctuation in each form that may be meant.
func addressesIn(text string) (addresses []string) {
	const maxMarks = 4
	for _, address := range typedAddress.FindAllString(strings.ReplaceAll(text, "](", " "), -1) {
		if strings.EqualFold(address[:len("www.")], "www.") {
			address = "https://" + address
		}
		addresses = append(addresses, address)
		for range maxMarks {
			if !strings.ContainsAny(address[len(address)-1:], ".,;:!?)]}'*_") {
				break
			}
			address = address[:len(address)-1]
			addresses = append(addresses, address)
		}
	}
	return addresses
}
