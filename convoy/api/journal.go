package api

import (
	"context"
	"io"

	"drover/convoy/task"
)

// Journal copies an attempt's journal to w, as far as it has been written. It
// holds all that the verdict rests on, the prompt included.
func (c *Client) Journal(ctx context.Context, w io.Writer, id task.ID, attempt int) error {
	return c.download(ctx, w, attemptPath(id, attempt)+"/journal", nil)
}
