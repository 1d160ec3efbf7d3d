// Package heap fits the garbage collector to programs that work in bursts and then rest for hours.
package heap

import (
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	pause = 5 * time.Second
	// A program rests if it allocates less than this in a pause. A blinking cursor stays below it.
	restingBytes = 8 << 20
	// worthReturning is the allocation after which there is enough garbage to return.
	worthReturning = 8 << 20
	// launchPercent lets a launch finish without a collection.
	launchPercent = 1500
)

// PutOff makes collections rare until resume is called.
func PutOff() (resume func()) {
	usual := debug.SetGCPercent(launchPercent)
	return func() { debug.SetGCPercent(usual) }
}

// SuitShortCommands lets the heap grow to 8 MB before the first collection, which most commands then never reach.
func SuitShortCommands() { debug.SetGCPercent(200) }

// headroom is never written to, so it takes no memory itself.
var headroom []byte

// AddHeadroom lets so much more garbage gather between collections. A small heap
// is otherwise collected a hundred times a second while an agent's output streams in.
// A large heap grows by only half between them, as with many agents at once.
func AddHeadroom(bytes int) {
	debug.SetGCPercent(50)
	headroom = make([]byte, len(headroom)+2*bytes)
}

// ReturnAtRest gives free memory back to the system after each burst of work.
// Left to itself, Go keeps twice what is in use. It never returns.
func ReturnAtRest() {
	var b bursts
	allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	for range time.Tick(pause) {
		metrics.Read(allocated)
		if b.ended(allocated[0].Value.Uint64()) {
			debug.FreeOSMemory()
		}
	}
}

// bursts holds two readings of the total allocated.
type bursts struct{ last, atReturn uint64 }

func (b *bursts) ended(total uint64) bool {
	ended := total-b.last < restingBytes && total-b.atReturn >= worthReturning
	b.last = total
	if ended {
		b.atReturn = total
	}
	return ended
}
