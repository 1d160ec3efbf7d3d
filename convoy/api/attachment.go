package api

import "context"

// File is a file that can be attached to a prompt.
type File struct {
	Path string `json:"path"`
	Size int64  `json:"size"`
}

// CheckAttachments says whether files could go with one prompt, and copies
// nothing. A path may be as it was pasted: quoted, from ~, or a file: address.
// One with no file at it, such as a folder's, gives [task.CodeNotFound].
func (c *Client) CheckAttachments(ctx context.Context, paths []string) ([]File, error) {
	return post[[]File](ctx, c, "attachments/check", paths)
}
