package streams

import (
	"errors"
	"math/rand/v2"
	"testing"
)

func TestAFloodOfGuestsEvictsItsOwnAddress(t *testing.T) {
	places := New(40)
	early, err := places.Take(Guest, "home", func() { t.Error("the quiet address lost its place") })
	if err != nil {
		t.Fatal(err)
	}
	evicted := 0
	for range 100 {
		if _, err := places.Take(Guest, "flood", func() { evicted++ }); err != nil {
			t.Fatal(err)
		}
	}
	if err := early.Assign("ann", 1); err != nil || evicted != 91 {
		t.Fatalf("%d were evicted; error %v", evicted, err)
	}
}

func TestEachUserLeavesPlacesFree(t *testing.T) {
	places := New(64)
	for i, user := range []string{"ann", "bob", "cy"} {
		held := 0
		for ; ; held++ {
			if _, err := places.Take(user, "", nil); errors.Is(err, ErrShareUsed) {
				break
			}
		}
		if want := 32 >> i; held != want {
			t.Errorf("%s got %d places, not %d", user, held, want)
		}
	}
}

func TestLoadCountsAcrossPlaces(t *testing.T) {
	places := New(64)
	first, _ := places.Take("ann", "", nil)
	second, _ := places.Take("ann", "", nil)
	if err := errors.Join(first.Assign("ann", MaxLoad), first.Assign("ann", MaxLoad-1)); err != nil {
		t.Fatal(err)
	}
	if err := second.Assign("ann", 2); !errors.Is(err, ErrLoad) {
		t.Fatalf("got %v", err)
	}
	first.Release()
	if err := second.Assign("ann", 2); err != nil {
		t.Fatal(err)
	}
}

func TestEveryPlaceComesBack(t *testing.T) {
	random, places := rand.New(rand.NewPCG(1, 2)), New(16)
	holders := []string{Guest, Guest, "ann", "bob", "cy"}
	var given []*Place
	for range 5000 {
		if place, err := places.Take(holders[random.IntN(5)], holders[random.IntN(5)], func() {}); err == nil {
			given = append(given, place)
		}
		recent := given[max(0, len(given)-1-random.IntN(20))]
		if random.IntN(2) == 0 {
			recent.Release()
		} else {
			_ = recent.Assign(holders[2+random.IntN(3)], random.IntN(MaxLoad/2))
		}
		if places.taken > 16 || len(places.guests) > 4 {
			t.Fatalf("%d places are taken, %d by guests", places.taken, len(places.guests))
		}
	}
	for _, place := range given {
		place.Release()
	}
	if places.taken+len(places.users)+len(places.guests)+len(places.addresses) != 0 {
		t.Fatalf("left over: %+v", places)
	}
}
