package heap

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMemoryIsReturnedOnceAfterEachBurst(t *testing.T) {
	const mb = 1 << 20
	var b bursts
	var returnedAt []int
	for i, total := range []uint64{30 * mb, 60 * mb, 60*mb + 1000, 60*mb + 2000, 61 * mb, 61 * mb, 90 * mb, 90 * mb, 90 * mb} {
		if b.ended(total) {
			returnedAt = append(returnedAt, i)
		}
	}
	assert.Equal(t, []int{2, 7}, returnedAt)
}
