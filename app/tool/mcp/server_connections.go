package mcp

import (
	"errors"

	"github.com/chatkeep/chatkeep/app/tool"
)

// How many people can have a session with one server at once. Each session of a program is a process.
const (
	maxSessions  = 1000
	maxProcesses = 16
)

var (
	errGroupChat = errors.New("it acts in one person's name, so it is not offered in a group chat")
	errCrowded   = errors.New("too many people are using it at once; try again in a moment")
)

// holder is the person, or the group chat, that a connection belongs to.
type holder struct{ user, externalID, session string }

// common holds the connection that belongs to nobody.
var common holder

func (s *server) holderOf(caller tool.Caller) (holder, error) {
	switch {
	case s.oauth && caller.Group:
		return common, errGroupChat
	case s.oauth && caller.UserID == "":
		return common, errSignIn
	case s.oauth:
		return holder{user: caller.UserID}, nil
	case s.Shared:
		return common, nil
	case caller.Group || caller.UserID+caller.ExternalID == "":
		return holder{session: "chat " + caller.Session}, nil
	default:
		return holder{user: caller.UserID, externalID: caller.ExternalID}, nil
	}
}

// listingConnection is the connection whose tools the caller sees.
func (s *server) listingConnection(caller tool.Caller) (*connection, error) {
	if s.oauth {
		return s.ownConnection(caller)
	}
	who, err := s.holderOf(caller)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if own, ok := s.connections[who]; ok {
		return own, nil
	}
	return s.connectionOf(common), nil
}

// ownConnection is the connection that carries the caller's calls.
func (s *server) ownConnection(caller tool.Caller) (*connection, error) {
	who, err := s.holderOf(caller)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if own, ok := s.connections[who]; ok {
		return own, nil
	}
	if err := s.makeRoom(); err != nil {
		return nil, err
	}
	// Nobody has called the common process, so it can become this caller's, which saves a start.
	if unused, ok := s.connections[common]; ok && s.isProgram() {
		delete(s.connections, common)
		unused.holder, s.connections[who] = who, unused
	}
	return s.connectionOf(who), nil
}

// connectionOf finds or adds a connection. It needs s.mu.
func (s *server) connectionOf(who holder) *connection {
	c, ok := s.connections[who]
	if !ok {
		c = newConnection(s, who)
		s.connections[who] = c
	}
	return c
}

// makeRoom closes the connection that has been idle longest, if there are too many. It needs s.mu.
func (s *server) makeRoom() error {
	limit := maxSessions
	if s.isProgram() {
		limit = maxProcesses
	}
	var oldest *connection
	held := 0
	for who, c := range s.connections {
		if who == common {
			continue
		}
		held++
		if c.calls == 0 && c.listing == nil && (oldest == nil || c.usedAt.Before(oldest.usedAt)) {
			oldest = c
		}
	}
	switch {
	case held < limit:
		return nil
	case oldest == nil:
		return errCrowded
	default:
		oldest.close()
		return nil
	}
}
