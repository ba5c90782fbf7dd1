package extract

import "slices"

// maxOrdered bounds the work of readingOrder, which grows with the square of the count.
const maxOrdered = 1000

// box is a place on a page. Unlike in a PDF, y grows downwards.
type box struct{ left, right, top, bottom float64 }

func (b box) width() float64   { return b.right - b.left }
func (b box) height() float64  { return b.bottom - b.top }
func (b box) middleX() float64 { return (b.left + b.right) / 2 }
func (b box) middleY() float64 { return (b.top + b.bottom) / 2 }

// overlapX is negative by the size of the gap if there is one, and so is overlapY.
func (b box) overlapX(o box) float64 { return min(b.right, o.right) - max(b.left, o.left) }
func (b box) overlapY(o box) float64 { return min(b.bottom, o.bottom) - max(b.top, o.top) }

func (b box) union(o box) box {
	return box{min(b.left, o.left), max(b.right, o.right), min(b.top, o.top), max(b.bottom, o.bottom)}
}

func (b box) isLevelWith(o box) bool { return b.overlapY(o) > min(b.height(), o.height())/2 }

// comesBefore is true only where the order is beyond doubt: straight above, or straight beside.
func (b box) comesBefore(o box, rightToLeft bool) bool {
	if b.overlapX(o) > 0 {
		return b.bottom < o.middleY() && b.middleY() < o.top
	}
	return b.isLevelWith(o) && (b.left < o.left) != rightToLeft
}

// readingOrder sorts the items of a page. Programs mostly draw them in the right order, and only that tells
// columns of text from a table's columns. So it is kept, except where the boxes clearly contradict it.
func readingOrder[T any](items []T, boxes []box, rightToLeft bool) []T {
	if len(items) > maxOrdered {
		return items
	}
	const taken = -1
	waitsFor := make([]int, len(items))
	for i, later := range boxes {
		for j, earlier := range boxes {
			if i != j && earlier.comesBefore(later, rightToLeft) {
				waitsFor[i]++
			}
		}
	}
	ordered := make([]T, 0, len(items))
	for next := 0; len(ordered) < len(items); next++ {
		if next == len(items) || waitsFor[next] != 0 {
			next = slices.Index(waitsFor, 0)
		}
		if next < 0 { // the rest wait for each other
			next = slices.IndexFunc(waitsFor, func(count int) bool { return count != taken })
		}
		ordered = append(ordered, items[next])
		waitsFor[next] = taken
		for i, later := range boxes {
			if waitsFor[i] > 0 && boxes[next].comesBefore(later, rightToLeft) {
				waitsFor[i]--
			}
		}
	}
	return ordered
}
