package responses

import (
	"context"
	"slices"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/openai"
	"github.com/chatkeep/chatkeep/app/problem"
)

// maxPageBytes ends a page of large items early.
const maxPageBytes = 16 << 20

// ItemList is a page of input items.
type ItemList struct {
	Object  string  `json:"object"`
	Data    []*item `json:"data"`
	FirstID *string `json:"first_id"`
	LastID  *string `json:"last_id"`
	HasMore bool    `json:"has_more"`

	bytes int
}

// InputItems lists the conversation that the response answers, earlier responses included. It is read
// from the chat, so it shows what the model got rather than the request's own words for it.
func (r *Reader) InputItems(ctx context.Context, page Page) (*ItemList, error) {
	start, err := r.nodeWith(page.after)
	if err != nil {
		return nil, err
	}
	walk := r.chats.Branch
	if page.ascending {
		walk = r.chats.BranchFromRoot
	}
	list, after := &ItemList{Object: "list", Data: []*item{}}, page.after
	for node, err := range walk(r.task.Session(), r.task.Id) {
		if err != nil {
			return nil, err
		}
		if after != "" && node.Id != start {
			continue
		}
		items, err := r.itemsOf(ctx, node, page.images)
		if err != nil {
			return nil, err
		}
		if !page.ascending {
			slices.Reverse(items)
		}
		if after != "" {
			at := slices.IndexFunc(items, func(i *item) bool { return i.ID == after })
			if at < 0 {
				break
			}
			items, after = items[at+1:], ""
		}
		if list.add(items, page.limit); list.HasMore {
			break
		}
	}
	if after != "" {
		return nil, openai.Invalid("after", "This response has no input item with the id '%.100s'.", after)
	}
	return list, nil
}

func (l *ItemList) add(items []*item, limit int) {
	for _, i := range items {
		if len(l.Data) == limit || l.bytes > maxPageBytes {
			l.HasMore = true
			return
		}
		l.Data, l.bytes = append(l.Data, i), l.bytes+i.size()
		l.FirstID, l.LastID = &l.Data[0].ID, &i.ID
	}
}

// nodeWith returns the id of the message or task that an item comes from.
func (r *Reader) nodeWith(itemID string) (string, error) {
	holder, _ := parseItemID(itemID)
	found, err := findRecord(r.app, holder)
	if err != nil {
		return holder, problem.IgnoreNotFound(err)
	}
	return found.Task, nil
}

func (r *Reader) itemsOf(ctx context.Context, node *chat.Message, images bool) ([]*item, error) {
	if node.Role() != chat.RoleAssistant {
		i, err := r.suppliedItem(node, images)
		return []*item{i}, err
	}
	rounds, err := recordsOf(r.app, node.Id)
	if err != nil {
		return nil, err
	}
	if len(rounds) == 0 {
		return r.assistantItems(node)
	}
	var items []*item
	for _, id := range rounds {
		round, err := r.open(r.actor, id)
		if err != nil {
			return nil, err
		}
		items = append(items, round.record.decisionItems()...)
		if id == r.record.ID {
			break
		}
		response, err := round.Now(ctx)
		if err != nil {
			return nil, err
		}
		items = append(items, response.Output...)
	}
	return items, nil
}

// suppliedItem is a user's or the system's message, or a function's result.
func (s *Service) suppliedItem(node *chat.Message, images bool) (*item, error) {
	parts := []part{}
	if node.Content() != "" {
		parts = append(parts, inputText(node.Content()))
	}
	files, err := s.chats.Attachments(node)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		p, err := s.filePart(file, images)
		if err != nil {
			return nil, err
		}
		parts = append(parts, p)
	}

	i := &item{Type: messageItem, Status: completed, Role: node.Role(), Content: parts}
	if node.Role() == chat.RoleTool {
		i = &item{Type: functionOutputItem, Status: completed, CallID: node.ClientID(), Output: node.Content()}
		if len(files) > 0 {
			i.Output = parts
		}
	}
	i.ID = itemID(i.Type, node.Id, "0")
	return i, nil
}

func (s *Service) filePart(file chat.Attachment, images bool) (part, error) {
	if file.Kind != chat.ImageFile {
		return part{Type: "input_file", Filename: file.Name}, nil
	}
	image := part{Type: "input_image", Detail: "auto", ImageURL: new(*string)}
	if !images {
		return image, nil
	}
	data, err := s.base64Of(file)
	*image.ImageURL = new("data:" + file.MediaType + ";base64," + data)
	return image, err
}

// assistantItems are those of an assistant's message that is no response of this server's.
func (s *Service) assistantItems(node *chat.Message) (items []*item, err error) {
	if node.Reasoning() != "" {
		summary := []part{summaryText(node.Reasoning())}
		items = append(items, &item{Type: reasoningItem, Summary: summary})
	}
	if node.Content() != "" {
		content := []part{outputText(node.Content())}
		items = append(items, &item{Type: messageItem, Role: chat.RoleAssistant, Content: content})
	}
	for _, i := range items {
		i.ID, i.Status = itemID(i.Type, node.Id, "0"), completed
	}
	calls, err := s.chats.ToolCallsOf(node.Id)
	for _, call := range calls {
		if call.Status() == chat.CallDelegated {
			items = append(items, callItem(functionCallItem, node.Id, call))
			continue
		}
		i := callItem(toolCallItem, node.Id, call)
		i.setOutcome(call)
		items = append(items, i)
	}
	return items, err
}
