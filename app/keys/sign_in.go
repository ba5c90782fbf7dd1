package keys

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/tools/security"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// Prefixes let the server, people and secret scanners tell what a secret is.
const (
	keyPrefix     = "ck_api_"
	visitorPrefix = "ck_visitor_"
	filePrefix    = "ck_file_"
)

const fileTokenLifetime = 3 * time.Minute

const (
	errUnknownKey   = problem.UnauthorizedError("this key is not valid, or was revoked")
	errExpiredKey   = problem.UnauthorizedError("this key has expired")
	errSuspendedKey = problem.UnauthorizedError("this key's account is suspended")
	errUnknownToken = problem.UnauthorizedError("this login is not valid, or was revoked")
	errExpiredToken = problem.UnauthorizedError("this login has expired")
)

// IsSecret reports whether a bearer token is for SignIn: a key, or a visitor's token.
func IsSecret(token string) bool {
	return strings.HasPrefix(token, keyPrefix) || strings.HasPrefix(token, visitorPrefix)
}

// SignIn returns what a key or a visitor's token allows, or a problem.UnauthorizedError.
func (s *Service) SignIn(secret string) (grant access.Grant, err error) {
	if strings.HasPrefix(secret, visitorPrefix) {
		grant, err = s.readToken(visitorPrefix, secret)
	} else {
		grant, err = s.readKey(secret)
	}
	if err == nil {
		s.uses.note(grant.Actor.Key, time.Now())
	}
	return grant, err
}

func (s *Service) readKey(secret string) (access.Grant, error) {
	key, err := records.First[keyRecord](s.app, dbx.HashExp{"hash": security.SHA256(secret)})
	if err != nil {
		return access.Grant{}, notFoundAs(err, errUnknownKey)
	}
	return s.grant(key, key.Owner())
}

// grant returns what a key now allows a user, who is its owner or one of its visitors.
func (s *Service) grant(key *keyRecord, user string) (access.Grant, error) {
	until := key.ExpiresAt().Time()
	if !until.IsZero() && !until.After(time.Now()) {
		return access.Grant{}, errExpiredKey
	}
	maker, err := records.ByID[access.User](s.app, key.Owner())
	if err != nil {
		return access.Grant{}, notFoundAs(err, errUnknownKey)
	}
	if maker.Suspended() {
		return access.Grant{}, errSuspendedKey
	}
	agents, err := key.Agents()
	if err != nil {
		return access.Grant{}, fmt.Errorf("read the key's agents: %w", err)
	}
	actor := access.Actor{ID: user, Role: access.Member, Key: key.Id}.LimitedTo(agents)
	if user == maker.Id {
		return access.Grant{Actor: actor, Maker: maker.Id, Until: until}, nil
	}

	// A deleted user's row goes at once, and their record in visitors later.
	isOwn := dbx.NewExp("EXISTS (SELECT 1 FROM users WHERE users.id = visitors.user AND NOT suspended)")
	visitor, err := records.First[visitorRecord](s.app, dbx.And(dbx.HashExp{"id": user, "key": key.Id}, isOwn))
	if err != nil {
		return access.Grant{}, notFoundAs(err, errUnknownToken)
	}
	if !admitsVisitors(key, maker) {
		return access.Grant{}, errUnknownToken
	}
	actor.Role, actor.ExternalID = access.Visitor, visitor.ExternalID()
	return access.Grant{Actor: actor, Maker: maker.Id, Until: until}, nil
}

func admitsVisitors(key *keyRecord, maker *access.User) bool {
	return key.Visitors() && maker.Actor().IsAdmin()
}

// IsFileToken reports whether a file token is for ReadFileToken, and not one of PocketBase's.
func IsFileToken(token string) bool { return strings.HasPrefix(token, filePrefix) }

// NewFileToken stands in for PocketBase's, which would have all of the user's rights and outlive the key.
func (s *Service) NewFileToken(grant access.Grant) (string, error) {
	key, err := records.ByID[keyRecord](s.app, grant.Actor.Key)
	if err != nil {
		return "", notFoundAs(err, errUnknownKey)
	}
	return newToken(filePrefix, key, grant.Actor.ID, earliest(time.Now().Add(fileTokenLifetime), grant.Until))
}

// ReadFileToken is SignIn for a file token.
func (s *Service) ReadFileToken(token string) (access.Grant, error) {
	return s.readToken(filePrefix, token)
}

// claims are a token's. PocketBase's SDKs read its expiry, whatever comes before the first dot.
type claims struct {
	jwt.RegisteredClaims
	Key string `json:"key"`
}

// signingKey differs by prefix, so that a file token cannot be made into a login.
func signingKey(prefix string, key *keyRecord) []byte { return []byte(prefix + key.TokenSecret()) }

func newToken(prefix string, key *keyRecord, user string, until time.Time) (string, error) {
	content := claims{jwt.RegisteredClaims{Subject: user, ExpiresAt: jwt.NewNumericDate(until)}, key.Id}
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, content).SignedString(signingKey(prefix, key))
	return prefix + token, problem.Wrap(err, "sign a token")
}

func (s *Service) readToken(prefix, token string) (access.Grant, error) {
	var (
		content claims
		key     *keyRecord
		readErr error
	)
	findSigningKey := func(*jwt.Token) (any, error) {
		key, readErr = records.ByID[keyRecord](s.app, content.Key)
		if readErr != nil {
			return nil, readErr
		}
		return signingKey(prefix, key), nil
	}
	_, err := jwt.ParseWithClaims(strings.TrimPrefix(token, prefix), &content, findSigningKey,
		jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Name}), jwt.WithExpirationRequired())
	switch {
	case readErr != nil:
		return access.Grant{}, notFoundAs(readErr, errUnknownToken)
	case errors.Is(err, jwt.ErrTokenExpired):
		return access.Grant{}, errExpiredToken
	case err != nil:
		return access.Grant{}, errUnknownToken
	}
	grant, err := s.grant(key, content.Subject)
	grant.Until = earliest(content.ExpiresAt.Time, grant.Until)
	return grant, err
}

// earliest takes a zero limit for none.
func earliest(t, limit time.Time) time.Time {
	if !limit.IsZero() && limit.Before(t) {
		return limit
	}
	return t
}

func notFoundAs(err, refusal error) error {
	if errors.Is(err, problem.ErrNotFound) {
		return refusal
	}
	return err
}
