package reply

import (
	"slices"
)

// A long run outgrows the context inside one turn. Its results are then shortened in the request, never in storage.

const (
	// minResultBytes is the least that a result is shortened to.
	minResultBytes = 300
	// maxOldArgumentBytes is the most that a shortened call keeps of its arguments, such as a file that it wrote.
	maxOldArgumentBytes = 2000

	shortenedArguments = `{"note":"The arguments are left out, to fit the context."}`
	noteImagesLeftOut  = "\n[The result's images are left out.]"
)

// callsOf lists the calls that may be shortened, which those of a program's own functions may not.
func callsOf(steps []*step) (calls []*pastCall) {
	for _, step := range steps {
		for _, call := range step.calls {
			if call.callerID == "" {
				calls = append(calls, call)
			}
		}
	}
	return calls
}

// results lists the request's calls, oldest first: those that the model has seen, and those of the last step.
func (c *conversation) results() (old, newest []*pastCall) {
	for _, turn := range c.turns {
		old = append(old, callsOf(turn.steps)...)
	}
	if own := c.prompt().steps; len(own) > 0 {
		newest = callsOf(own[len(own)-1:])
	}
	return old[:len(old)-len(newest)], newest
}

func sizeOfCalls(calls []*pastCall) (total size) {
	for _, call := range calls {
		total = total.plus(call.size())
	}
	return total
}

func (c *pastCall) canShorten() bool {
	// A clipped text may end a few bytes past its limit.
	isLong := len(clip(c.Result.Text, minResultBytes)) < len(c.Result.Text)
	return isLong || len(c.Result.Images) > 0 || len(c.Arguments) > maxOldArgumentBytes
}

// shorten keeps so many bytes of the result. If that is all of it, the images and long arguments go instead.
func (c *pastCall) shorten(bytes int) {
	kept := clip(c.Result.Text, max(bytes, minResultBytes))
	if len(kept) == len(c.Result.Text) || bytes == 0 {
		c.dropImages()
		if len(c.Arguments) > maxOldArgumentBytes {
			c.Arguments = shortenedArguments
		}
	}
	c.cut += len(c.Result.Text) - len(kept)
	c.Result.Text = kept
}

func (c *pastCall) dropImages() (dropped bool) {
	if len(c.Result.Images) == 0 {
		return false
	}
	c.Result.Images = nil
	c.footer = noteImagesLeftOut + c.footer
	return true
}

// shortenOldest shortens calls as far as it can, oldest first, until a request of this size has enough room.
func (c *conversation) shortenOldest(calls []*pastCall, total size, enough func(size) bool) {
	for _, call := range calls {
		if enough(total) {
			return
		}
		if call.canShorten() {
			total = total.minus(call.size())
			call.shorten(0)
			total = total.plus(call.size())
			c.shortened = true
		}
	}
}

// shortenLongest takes a third off the longest of the calls, and off any that are about as long.
func (c *conversation) shortenLongest(calls []*pastCall) {
	longest := 0
	for _, call := range calls {
		longest = max(longest, len(call.Result.Text))
	}
	limit := longest - longest/largeShare
	onlyShort := len(calls) > 0 && !slices.ContainsFunc(calls, func(call *pastCall) bool {
		return len(clip(call.Result.Text, max(limit, minResultBytes))) < len(call.Result.Text)
	})
	for _, call := range calls {
		if onlyShort || len(call.Result.Text) > max(limit, minResultBytes) {
			call.shorten(limit)
		}
	}
	c.shortened = true
}

func canShortenAny(calls []*pastCall) bool { return slices.ContainsFunc(calls, (*pastCall).canShorten) }

// fit brings a request that has steps within the budget. The newest results
// matter most, but the history gives way only to what fits in half of it.
func (c *conversation) fit() {
	fits := func(total size) bool { return c.hasRoomFor(total, 1) }
	old, newest := c.results()
	c.shortenOldest(old, c.size(), fits)
	for !fits(c.size()) {
		newestAreLarge := !c.hasRoomFor(sizeOfCalls(newest), 2)
		switch {
		case canShortenAny(newest) && (newestAreLarge || !c.canDropTurns()):
			c.shortenLongest(newest)
		case c.canDropTurns():
			c.dropOldestTurns()
		default:
			return // the size is an estimate, so the model may still take it
		}
	}
}

// shouldShortenResults reports whether results are the next thing to give up after a refusal for length.
func (c *conversation) shouldShortenResults() bool {
	old, newest := c.results()
	long := slices.DeleteFunc(slices.Concat(old, newest), func(call *pastCall) bool { return !call.canShorten() })
	return len(long) > 0 && (!c.canDropTurns() || sizeOfCalls(long).tokens*largeShare >= c.size().tokens)
}

// shortenResults gives up about a third of the request.
func (c *conversation) shortenResults() {
	old, newest := c.results()
	if !canShortenAny(old) {
		c.shortenLongest(newest)
		return
	}
	before := c.size()
	c.shortenOldest(old, before, func(total size) bool {
		return (before.tokens-total.tokens)*largeShare >= before.tokens
	})
}

// dropResultImages leaves out the images that tools have returned, and reports whether there were any.
func (c *conversation) dropResultImages() (dropped bool) {
	for _, call := range slices.Concat(c.results()) {
		dropped = call.dropImages() || dropped
	}
	c.resultImagesRefused = c.resultImagesRefused || dropped
	return dropped
}
