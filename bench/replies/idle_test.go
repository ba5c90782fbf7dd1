package replies

import (
	"testing"
	"time"

	"github.com/chatkeep/chatkeep/bench/measure"
	"github.com/chatkeep/chatkeep/tests/harness"
)

// BenchmarkIdleClients times a send while 2,000 other users watch chat/me.
func BenchmarkIdleClients(b *testing.B) {
	const clients = 2000
	m := newModel(b)
	c := startChatkeep(b, m, "", nil)
	watchers := c.members("watcher", clients)

	timeSends := func() float64 {
		var times []time.Duration
		for range 200 {
			prompt, started := m.script(1, 0).prompt, time.Now()
			task, err := c.send(b.Context(), prompt)
			if times = append(times, time.Since(started)); err != nil {
				b.Fatal(err)
			}
			c.ownerOf(task).Wait(task)
		}
		return measure.Milliseconds(measure.Median(times))
	}
	var alone, watched []float64
	for range *rounds {
		alone = append(alone, timeSends())
		var connections []*harness.Realtime
		for _, watcher := range watchers {
			connections = append(connections, watcher.Realtime("chat/me"))
		}
		watched = append(watched, timeSends())
		for _, connection := range connections {
			connection.Close()
		}
		time.Sleep(time.Second)
	}

	ratio := measure.Median(watched) / measure.Median(alone)
	measure.Table("A send, median", "No clients", "2,000 idle clients", "Target: at most 3×", "")
	measure.Row("Chatkeep | %.2f ms | %.2f ms | %.2f× | %s", measure.Median(alone), measure.Median(watched), ratio, measure.Verdict(ratio <= 3))
}
