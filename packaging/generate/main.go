// Command generate writes the files that the packages derive from the source.
package main

import (
	"errors"
	"fmt"
	"os"

	"drover/convoy/api"
)

const usage = `the forms are:
  generate version
  generate png SIDE FILE
  generate ico|icns FILE
  generate resource PROGRAM ARCH ICO MANIFEST FILE
  generate notices OS/ARCH FILE PROGRAM...`

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	is := func(name string, arguments int) bool { return len(args) == 1+arguments && args[0] == name }
	switch {
	case is("version", 0):
		fmt.Println(api.Version)
		return nil
	case is("png", 2):
		return writePNG(args[1], args[2])
	case is("ico", 1):
		return write(args[1], ico)
	case is("icns", 1):
		return write(args[1], icns)
	case is("resource", 5):
		return writeResource(args[1], args[2], args[3], args[4], args[5])
	case len(args) > 3 && args[0] == "notices":
		return write(args[2], func() ([]byte, error) { return notices(args[1], args[3:]) })
	}
	return errors.New(usage)
}

func write(file string, content func() ([]byte, error)) error {
	data, err := content()
	if err != nil {
		return err
	}
	return os.WriteFile(file, data, 0o644)
}
