package local

import (
	"log/slog"
	"os"

	"drover/convoy/api"
)

// longestLog is the size at which the engine's log starts afresh.
const longestLog = 8 << 20

// logTo sends this process's log to the engine's log of a data folder.
func logTo(home api.Home) {
	slog.SetDefault(slog.New(slog.NewTextHandler(logFile(home.LogFile()), nil)))
}

// logFile is the path of the engine's log. It is opened for each line, because the
// data folder may not exist yet, and the user may delete the file at any time.
type logFile string

func (path logFile) Write(line []byte) (int, error) {
	flags := os.O_CREATE | os.O_WRONLY | os.O_APPEND
	if info, err := os.Stat(string(path)); err == nil && info.Size() > longestLog {
		flags |= os.O_TRUNC
	}
	file, err := os.OpenFile(string(path), flags, 0o600)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return file.Write(line)
}
