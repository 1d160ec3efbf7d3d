package task

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestABareRepositoryIsNamedAfterItsProject(t *testing.T) {
	for path, want := range map[string]string{
		"/code/shop": "shop", "/code/shop/.bare": "shop", "/code/shop.git": "shop", "/code/shop/.git": "shop",
		"/code/shop.git/.bare": "shop", "/home/me/.dotfiles": ".dotfiles", "/.bare": ".bare",
	} {
		assert.Equal(t, want, ProjectName(filepath.FromSlash(path)))
	}
}
