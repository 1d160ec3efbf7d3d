//go:build unix

package folders

import "errors"

// makeOutsideHome fails, because the system empties each other folder that any user may write.
func makeOutsideHome(string) (string, error) {
	return "", errors.New("the home folder has no plain path either; choose a folder with `drover disk set --folder`")
}
