// Package streams shares the places for open streams among guests and users.
package streams

import (
	"errors"
	"slices"
	"sync"
)

// Guest is the holder of the places that nobody has signed in to.
const Guest = ""

const (
	// minShare is what a user may hold however few places are free.
	minShare = 2
	// MaxLoad bounds the load of all of one user's places together.
	MaxLoad = 20_000
)

// The reasons for a refusal.
var (
	ErrFull      = errors.New("the server has as many open streams as it allows")
	ErrShareUsed = errors.New("you have as many open streams as the server allows one user")
	ErrLoad      = errors.New("you have as many realtime topics as the server allows one user")
)

// Places counts open streams. Guests together get a quarter of the places. A user gets no
// more than remain free, so at most half, and whoever comes next still finds some.
type Places struct {
	limit int

	mu        sync.Mutex
	taken     int
	users     map[string]usage
	guests    []*Place       // oldest first
	addresses map[string]int // how many places guests hold from each
}

type usage struct{ places, load int }

// Place is held by one open stream.
type Place struct {
	places  *Places
	address string
	evict   func()

	holder   string
	load     int
	released bool
}

// New returns Places with limit free places.
func New(limit int) *Places {
	return &Places{limit: limit, users: map[string]usage{}, addresses: map[string]int{}}
}

// Take gives a place to holder. A user's client connects as a guest and signs in a moment
// later, so a new guest is never refused for the sake of others: one of those loses its place
// instead. Its evict is then called, and must end its stream without waiting.
func (p *Places) Take(holder, address string, evict func()) (*Place, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	guestsAreFull := holder == Guest && len(p.guests) >= max(1, p.limit/4)
	if guestsAreFull || (p.taken >= p.limit && len(p.guests) > 0) {
		p.evictGuest()
	}
	if p.taken >= p.limit {
		return nil, ErrFull
	}
	if holder != Guest && !p.isWithinShare(holder, p.limit-p.taken) {
		return nil, ErrShareUsed
	}
	place := &Place{places: p, address: address, evict: evict, holder: holder}
	p.add(place)
	return place, nil
}

func (p *Places) isWithinShare(user string, free int) bool {
	return p.users[user].places < max(minShare, free)
}

// evictGuest takes the oldest place of the address that holds the most.
func (p *Places) evictGuest() {
	chosen := p.guests[0]
	for _, guest := range p.guests {
		if p.addresses[guest.address] > p.addresses[chosen.address] {
			chosen = guest
		}
	}
	p.remove(chosen)
	chosen.released = true
	chosen.evict()
}

func (p *Places) add(place *Place) {
	p.taken++
	if place.holder == Guest {
		p.guests = append(p.guests, place)
		p.addresses[place.address]++
		return
	}
	used := p.users[place.holder]
	p.users[place.holder] = usage{used.places + 1, used.load + place.load}
}

func (p *Places) remove(place *Place) {
	p.taken--
	if place.holder == Guest {
		p.guests = slices.DeleteFunc(p.guests, func(guest *Place) bool { return guest == place })
		p.addresses[place.address]--
		if p.addresses[place.address] == 0 {
			delete(p.addresses, place.address)
		}
		return
	}
	used := p.users[place.holder]
	p.users[place.holder] = usage{used.places - 1, used.load - place.load}
	if used.places == 1 {
		delete(p.users, place.holder)
	}
}

// Assign makes the place a user's, with the load that its topics put on the server. A refusal changes nothing.
func (place *Place) Assign(user string, load int) error {
	p := place.places
	p.mu.Lock()
	defer p.mu.Unlock()
	if place.released { // its stream is ending, and its client will connect again
		return nil
	}
	others := p.users[user].load
	if place.holder == user {
		others -= place.load
	} else if !p.isWithinShare(user, p.limit-p.taken+1) {
		return ErrShareUsed
	}
	if others+load > MaxLoad {
		return ErrLoad
	}
	p.remove(place)
	place.holder, place.load = user, load
	p.add(place)
	return nil
}

// Release frees the place, unless it has been evicted.
func (place *Place) Release() {
	p := place.places
	p.mu.Lock()
	defer p.mu.Unlock()
	if !place.released {
		p.remove(place)
		place.released = true
	}
}
