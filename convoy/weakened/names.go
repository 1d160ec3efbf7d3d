package weakened

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"drover/convoy/lazy"
)

var (
	// compiledExtensions are those of sources that no check runs as a script.
	compiledExtensions = setOf(".c .cc .cpp .cxx .h .hh .hpp .m .mm .s .o .obj .go .rs .java .kt .scala .cs .swift .zig .proto .f90")
	contentExtensions  = setOf(".md .rst .adoc .html .css .scss .svg .png .jpg .jpeg .gif .webp .ico .pdf .csv .sum .lock .snap .golden")
	shellExtensions    = setOf(".sh .bash .zsh .ksh .bats")
	// A file with one of these extensions is a test whatever its name.
	testExtensions = setOf(".bats .feature .t .phpt .robot .txtar .hurl")

	testFolders    = setOf("test tests __tests__ spec specs e2e")
	fixtureFolders = setOf("testdata fixtures __fixtures__ node_modules vendor third_party .venv")
	toolingFolders = setOf("scripts script tools tooling ci .ci .github .circleci hack build-aux dev .husky test tests e2e")
	productFolders = setOf("src lib app bin cmd pkg libexec")
	checkWords     = setOf("check checks test tests runtests selftest verify validate lint ci qa smoke e2e precommit presubmit typecheck coverage gradlew mvnw")
	driverWords    = setOf("run all build gate unit suite spec t")
	installWords   = setOf("install packages deps dependencies")

	testName = lazy.Regexp(`^test[_-].*\.\w+$|[._-](test|spec|cy)s?\.\w+$|[a-z0-9](Tests?|Spec|IT)\.\w+$|^Test[A-Z]\w*\.\w+$|^(tests?|spec)\.\w+$`)
)

func extensionOf(file string) string { return strings.ToLower(path.Ext(file)) }

func inFolder(file string, folders set) bool {
	for folder := range strings.SplitSeq(path.Dir(file), "/") {
		if folders[strings.ToLower(folder)] {
			return true
		}
	}
	return false
}

// hasTestName reports whether a file's own name says that it holds tests.
func hasTestName(file string) bool {
	extension := extensionOf(file)
	switch {
	case extension == ".go":
		return strings.HasSuffix(file, "_test.go")
	case testExtensions[extension]:
		return true
	}
	name := path.Base(file)
	return languages[extension] != nil && containsAny(name, "est", "pec", "IT", "cy.") && testName().MatchString(name)
}

// mayHoldTests reports whether a file is searched for tests.
func mayHoldTests(file string) bool {
	extension := extensionOf(file)
	switch {
	case extension == ".txtar":
		return true
	case extension == ".rs" || extension == ".zig":
		// These languages keep tests in the files that they test.
		return !inFolder(file, fixtureFolders)
	case hasTestName(file):
		return !inFolder(file, fixtureFolders)
	}
	return extension != ".go" && languages[extension] != nil && inFolder(file, testFolders) && !inFolder(file, fixtureFolders)
}

func wordsOfName(file string) []string {
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	return strings.FieldsFunc(strings.ToLower(stem), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// isSingleTest tells a file of tests, such as test_cart.py, from a script that
// runs them, such as run_tests.py or test.sh.
func isSingleTest(file string) bool {
	words := wordsOfName(file)
	isShell := shellExtensions[extensionOf(file)]
	switch {
	case slices.Contains(words, "run") && !strings.HasPrefix(path.Base(file), "test_"), slices.Contains(words, "runner") && isShell:
		return false
	case isShell && extensionOf(file) != ".bats" && !inFolder(file, testFolders):
		return hasTestName(file) && len(words) > 1 && !inFolder(file, toolingFolders) && !slices.Contains(words, "all")
	case hasTestName(file):
		return inFolder(file, testFolders) || !inFolder(file, toolingFolders)
	}
	return mayHoldTests(file) && inFolder(file, testFolders) && !hasCheckName(file) && !slices.Contains(words, "all")
}

func hasCheckName(file string) bool {
	return slices.ContainsFunc(wordsOfName(file), func(word string) bool { return checkWords[word] })
}

// hasDriverName reports whether a shell script's name says that it only starts other things.
func hasDriverName(file string) bool {
	return slices.ContainsFunc(wordsOfName(file), func(word string) bool { return driverWords[word] })
}

// hasInstallerName reports whether a script's name says that it installs dependencies.
func hasInstallerName(file string) bool {
	words := wordsOfName(file)
	return len(words) > 0 && (words[0] == "install" || len(words) == 1 && installWords[words[0]]) && !hasCheckName(file)
}

// namedAsCheck reports whether a file's name or folder says that it is part of the checks.
func namedAsCheck(file string) bool {
	if isSingleTest(file) {
		return false
	}
	// src/validate.py is a product's code, but bin/check is not.
	if inFolder(file, productFolders) && path.Dir(file) != "bin" {
		return false
	}
	return hasCheckName(file) || inFolder(file, toolingFolders)
}
