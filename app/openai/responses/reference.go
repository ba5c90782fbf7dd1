package responses

import (
	"context"
	"errors"
	"slices"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/openai"
	"github.com/chatkeep/chatkeep/app/problem"
)

// maxReferredBytes bounds the outputs that one request can have the server read.
const maxReferredBytes = 64 << 20

// outputs finds the items of earlier responses for one request, and reads each response once.
type outputs struct {
	*Service
	actor      access.Actor
	byResponse map[string][]*item
	bytes      int
}

// resolve replaces references by the items that they name. A repeated reference counts once.
func (o *outputs) resolve(ctx context.Context, input []*item) (resolved []*item, err error) {
	seen := map[string]bool{}
	for _, i := range input {
		if i.Type == referenceItem {
			if seen[i.ID] {
				continue
			}
			seen[i.ID] = true
			i, err = o.find(ctx, i.ID, i.field)
			if err != nil {
				return nil, err
			}
		}
		resolved = append(resolved, i)
	}
	return resolved, nil
}

// find returns a copy of an output item, for the input item at field.
func (o *outputs) find(ctx context.Context, id, field string) (*item, error) {
	response, _ := parseItemID(id)
	items, err := o.of(ctx, response)
	if err != nil && !errors.Is(err, problem.ErrNotFound) {
		return nil, err
	}
	if o.bytes > maxReferredBytes {
		return nil, openai.Invalid(field, "The input refers to over %d MB of earlier output.", maxReferredBytes>>20)
	}
	at := slices.IndexFunc(items, func(i *item) bool { return i.ID == id })
	if at < 0 {
		return nil, openai.Invalid(field+".id", "No response has an output item with the id '%.100s'.", id)
	}
	if items[at].Status == inProgress {
		return nil, openai.Invalid(field+".id", "The item '%s' is still being written.", id)
	}
	found := *items[at]
	found.field = field
	return &found, nil
}

func (o *outputs) of(ctx context.Context, id string) ([]*item, error) {
	if items, known := o.byResponse[id]; known {
		return items, nil
	}
	reader, err := o.open(o.actor, id)
	if err != nil {
		return nil, err
	}
	response, err := reader.Now(ctx)
	if err != nil {
		return nil, err
	}
	for _, i := range response.Output {
		o.bytes += i.size()
	}
	o.byResponse[id] = response.Output
	return response.Output, nil
}
