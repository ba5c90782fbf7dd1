package chat

import (
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// messageBytes is the SQL for a message's size. SQLite knows a value's length without reading the value.
const messageBytes = `octet_length(content) + octet_length(reasoning) + ifnull(octet_length(data), 0)`

// fitInBatch returns the first of the ids, up to the one whose message fills a batch.
func (s *Store) fitInBatch(ids []string) ([]string, error) {
	if len(ids) <= 1 { // a batch always has room for one
		return ids, nil
	}
	var nodes []Node
	query := s.app.ConcurrentDB().Select("id", "("+messageBytes+") AS bytes").From(Messages)
	if err := query.Where(records.In("id", ids)).All(&nodes); err != nil {
		return nil, problem.Wrap(err, "measure the messages")
	}
	sizes := make(map[string]int, len(nodes))
	for _, node := range nodes {
		sizes[node.ID] = node.Bytes
	}
	total := 0
	for i, id := range ids {
		total += sizes[id]
		if total >= readBytes {
			return ids[:i+1], nil
		}
	}
	return ids, nil
}

// firstNodes loads the first of the ids, as many as fit in a batch, and returns the others.
func (s *Store) firstNodes(session string, ids []string, most int) (nodes []*Message, rest []string, err error) {
	first, err := s.fitInBatch(ids[:min(most, len(ids))])
	if err != nil {
		return nil, nil, err
	}
	nodes, err = s.nodes(session, first)
	return nodes, ids[len(first):], err
}

// MemoryToWrite estimates what writing the chat out takes. A batch of Read is held with a
// copy, and one message at a time grows to several times its size as it is formatted.
func (o *Outline) MemoryToWrite() int64 {
	const bytesOfNode = 300
	total, largest := 0, 0
	for _, node := range o.Nodes {
		total += node.Bytes
		largest = max(largest, node.Bytes)
	}
	return int64(2*min(total, readBytes+largest) + 6*largest + bytesOfNode*len(o.Nodes))
}
