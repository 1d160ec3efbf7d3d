package ledger

import (
	"cmp"

	"drover/convoy/api"
)

const defaultMinFreeMB = 250

func (l *Ledger) DiskSettings() (api.DiskSettings, error) {
	stored, err := l.Store.DiskSettings()
	return api.DiskSettings{Folder: cmp.Or(stored.Folder, l.Work.Worktrees()), MinFreeMB: *cmp.Or(stored.MinFreeMB, new(defaultMinFreeMB)), NoSpares: stored.NoSpares}, err
}
