package share

import (
	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/export"
)

const (
	// previewEnds is how many messages a preview lists from each end of a long branch.
	previewEnds   = 25
	excerptLength = 140
)

// Preview is what a link would show.
type Preview struct {
	// Head is the last message. A link made with it shows these messages, whatever has come since.
	Head string `json:"head"`
	// Title is the one that the link gets unless it is given another.
	Title    string        `json:"title"`
	Messages int           `json:"messages"`
	Items    []PreviewItem `json:"items"`
}

// PreviewItem is the start of one message.
type PreviewItem struct {
	// Position counts the branch's messages from 1.
	Position int      `json:"position"`
	Role     string   `json:"role"`
	Excerpt  string   `json:"excerpt"`
	Files    []string `json:"files"`
}

// Preview tells what a link to the branch that ends at head would show.
func (l *Links) Preview(actor access.Actor, sessionID, head string) (*Preview, error) {
	outline, nodes, err := l.publishable(actor, sessionID, head)
	if err != nil {
		return nil, err
	}
	description, err := l.chats.DescribeBranch(outline)
	if err != nil {
		return nil, err
	}
	preview := &Preview{Head: outline.Head, Title: description.Title, Messages: len(nodes)}

	var listed []chat.Node
	positions := map[string]int{}
	for i, node := range nodes {
		if i < previewEnds || i >= len(nodes)-previewEnds {
			listed = append(listed, node)
			positions[node.ID] = i + 1
		}
	}
	for messages, err := range l.chats.Read(outline, listed) {
		if err != nil {
			return nil, err
		}
		for _, message := range messages {
			item := PreviewItem{
				Position: positions[message.Id], Role: message.Role(), Files: export.FileNames(message),
			}
			if message.Content() != "" {
				item.Excerpt = message.Excerpt(excerptLength)
			}
			preview.Items = append(preview.Items, item)
		}
	}
	return preview, nil
}
