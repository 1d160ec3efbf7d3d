package folders

import (
	"context"

	"github.com/shirou/gopsutil/v4/disk"
)

// FreeBytes returns the room left on a folder's disk, or nil if that is unknown.
func FreeBytes(ctx context.Context, folder string) *int64 {
	usage, err := disk.UsageWithContext(ctx, folder)
	if err != nil || usage.Total == 0 {
		return nil
	}
	return new(int64(usage.Free))
}
