package weakened

import (
	"slices"
	"strings"
	"sync"

	"drover/convoy/lazy"
)

const (
	pytestIgnored = "markers minversion log_cli log_cli_level log_level log_format console_output_style cache_dir junit_family"
	jestIgnored   = "verbose displayName coverageDirectory coverageReporters cacheDirectory"
	toxIgnored    = "deps requires extras description minversion min_version dependency_groups"
)

var tools = []tool{
	{programs: "pytest py.test", uses: "coverage", options: "-c --config-file", files: []settingsFile{
		{names: "pytest.ini .pytest.ini pytest.toml .pytest.toml", reach: below, shadows: true, ignored: pytestIgnored, growing: "testpaths python_files pythonpath"},
		{names: "pyproject.toml", reach: below, keys: "tool/pytest", ignored: pytestIgnored, growing: "testpaths python_files pythonpath"},
		{names: "setup.cfg tox.ini", reach: below, keys: "pytest tool:pytest", ignored: pytestIgnored, growing: "testpaths python_files pythonpath"},
		{names: "conftest.py", reach: everywhere, pick: conftestFacts},
	}},
	{programs: "unittest", files: []settingsFile{{names: "__init__.py", reach: below, pick: testPackageFacts}}},
	{programs: "coverage", options: "--rcfile", files: []settingsFile{
		{names: ".coveragerc", ignored: "html xml show_missing skip_covered"},
		{names: "pyproject.toml setup.cfg tox.ini", keys: "tool/coverage coverage:*", ignored: "html xml show_missing skip_covered"},
	}},
	{programs: "ruff", options: "--config", files: []settingsFile{
		{names: "ruff.toml .ruff.toml", reach: below, shadows: true, ignored: "target-version required-version", growing: "select extend-select"},
		{names: "pyproject.toml", reach: below, keys: "tool/ruff", ignored: "target-version required-version", growing: "select extend-select"},
	}},
	{programs: "mypy", options: "--config-file", files: []settingsFile{
		{names: "mypy.ini .mypy.ini", shadows: true, ignored: "python_version"},
		{names: "pyproject.toml setup.cfg", keys: "tool/mypy mypy*", ignored: "python_version"},
	}},
	{programs: "pyright basedpyright", options: "-p --project", files: []settingsFile{{names: "pyrightconfig.json"}, {names: "pyproject.toml", keys: "tool/*pyright"}}},
	{programs: "flake8", options: "--config", files: []settingsFile{{names: ".flake8 setup.cfg tox.ini", keys: "flake8"}}},
	{programs: "pylint", options: "--rcfile", files: []settingsFile{{names: ".pylintrc pylintrc"}, {names: "pyproject.toml setup.cfg", keys: "tool/pylint pylint*"}}},
	{programs: "black", options: "--config", files: []settingsFile{{names: "pyproject.toml", keys: "tool/black", ignored: "target-version"}}},
	{programs: "tox", uses: "pytest", options: "-c", files: []settingsFile{
		{names: "tox.ini", keys: "tox testenv*", ignored: toxIgnored, growing: "envlist env_list"},
		{names: "tox.toml", ignored: toxIgnored, growing: "env_list"},
		{names: "pyproject.toml setup.cfg", keys: "tool/tox tox:tox testenv*", ignored: toxIgnored, growing: "env_list"},
	}},
	{programs: "nox", uses: "pytest", options: "-f --noxfile", files: []settingsFile{{names: "noxfile.py"}}},
	{programs: "pre-commit prek", uses: "ruff mypy flake8 black eslint", options: "-c --config", files: []settingsFile{
		{names: ".pre-commit-config.yaml", ignored: "rev additional_dependencies ci"},
	}},

	{programs: "jest react-scripts", options: "-c --config", files: []settingsFile{
		{names: "jest.config.*", reach: below, ignored: jestIgnored, growing: "testMatch roots"},
		{names: "package.json", reach: below, keys: "jest", ignored: jestIgnored, growing: "testMatch roots"},
	}},
	{programs: "vitest", options: "-c --config", files: []settingsFile{
		{names: "vitest.config.* vitest.workspace.*", reach: below},
		{names: "vite.config.*", reach: below, pick: viteTestFacts},
	}},
	{programs: "mocha _mocha", options: "--config", files: []settingsFile{{names: ".mocharc* test/mocha.opts", growing: "spec"}, {names: "package.json", keys: "mocha", growing: "spec"}}},
	{programs: "ava", options: "--config", files: []settingsFile{{names: "ava.config.*"}, {names: "package.json", keys: "ava", growing: "files"}}},
	{programs: "tap", files: []settingsFile{{names: ".taprc"}, {names: "package.json", keys: "tap"}}},
	{programs: "jasmine", options: "--config", files: []settingsFile{{names: "spec/support/jasmine.*"}}},
	{programs: "karma", files: []settingsFile{{names: "karma.conf.*"}}},
	{programs: "playwright", options: "-c --config", files: []settingsFile{{names: "playwright.config.*"}}},
	{programs: "cypress", options: "--config-file", files: []settingsFile{{names: "cypress.config.* cypress.json"}}},
	{programs: "nyc c8", files: []settingsFile{{names: ".nycrc* nyc.config.* .c8rc*", ignored: "reporter"}, {names: "package.json", keys: "nyc c8", ignored: "reporter"}}},
	{programs: "eslint", options: "-c --config --ignore-path", files: []settingsFile{
		{names: "eslint.config.* .eslintrc* .eslintignore", reach: below},
		{names: "package.json", reach: below, keys: "eslintConfig eslintIgnore"},
	}},
	{programs: "xo", files: []settingsFile{{names: "xo.config.* .xo-config*"}, {names: "package.json", keys: "xo"}}},
	{programs: "biome", files: []settingsFile{{names: "biome.json biome.jsonc", reach: below}}},
	{programs: "oxlint", options: "-c --config", files: []settingsFile{{names: ".oxlintrc.json", reach: below}}},
	{programs: "stylelint", options: "--config", files: []settingsFile{{names: ".stylelintrc* stylelint.config.* .stylelintignore"}}},
	{programs: "prettier", options: "--ignore-path", files: []settingsFile{{names: ".prettierignore"}}},
	{programs: "tsc vue-tsc tsgo", options: "-p --project -b --build", files: []settingsFile{{
		names: "tsconfig.json", growing: "include files references",
		keys: "extends include exclude files references compilerOptions/strict* compilerOptions/no[A-DF-Z]* compilerOptions/allowUn* compilerOptions/checkJs " +
			"compilerOptions/suppress* compilerOptions/alwaysStrict compilerOptions/exact* compilerOptions/useUnknown* compilerOptions/skipLibCheck",
	}}},
	{programs: "turbo", files: []settingsFile{{names: "turbo.json", reach: below, keys: "**/dependsOn **/inputs"}}},
	{programs: "npm", files: []settingsFile{
		{names: ".npmrc", keys: "script-shell ignore-scripts if-present node-options enable-pre-post-scripts bail"},
		{names: "pnpm-workspace.yaml", keys: "scriptShell enablePrePostScripts nodeOptions bail"},
	}},
	{programs: "bun", files: []settingsFile{{names: "bunfig.toml", keys: "test preload run"}}},
	{programs: "deno", options: "-c --config", files: []settingsFile{{names: "deno.json deno.jsonc", keys: "test lint exclude compilerOptions", growing: "include"}}},

	{programs: "go gotestsum"},
	{programs: "golangci-lint", options: "-c --config", files: []settingsFile{{names: ".golangci.*", ignored: "timeout output go", growing: "enable"}}},
	{programs: "staticcheck", files: []settingsFile{{names: "staticcheck.conf", reach: below}}},
	{programs: "cargo", files: []settingsFile{
		{names: "Cargo.toml", reach: below, growing: "members default-members default", keys: "lib/test lib/doctest lib/harness bin/test bin/harness " +
			"test/test test/harness test/required-features package/autotests lints workspace/lints workspace/members workspace/default-members workspace/exclude " +
			"profile/test/debug-assertions profile/test/overflow-checks profile/dev/debug-assertions profile/dev/overflow-checks"},
		{names: ".cargo/config.toml .cargo/config", keys: "alias env **/runner **/rustflags **/rustdocflags build/rustc*"},
		{names: "clippy.toml .clippy.toml .config/nextest.toml", ignored: "msrv"},
	}},
	{programs: "Maven mvn mvnw", options: "-f --file", files: []settingsFile{
		{names: "pom.xml", reach: below, ignored: "dependencies", growing: "modules", keys: "**/skip* **/*.skip **/maven.test.* **/testFailureIgnore **/failOn* modules " +
			"**/testSourceDirectory **/maven-surefire-plugin/configuration **/maven-surefire-plugin/executions **/maven-failsafe-plugin/configuration " +
			"**/maven-failsafe-plugin/executions **/jacoco-maven-plugin/executions properties/test properties/*roups"},
		{names: ".mvn/maven.config"},
	}},
	{programs: "Gradle gradle gradlew", files: []settingsFile{{names: "*.gradle *.gradle.kts", reach: below, pick: gradleFacts}}},
	{programs: "dotnet", options: "-s --settings", files: []settingsFile{
		{names: "*.runsettings"},
		{names: "*.csproj *.fsproj Directory.Build.props", reach: below, keys: "**/IsTestProject **/VSTestTestCaseFilter **/TreatWarningsAsErrors **/NoWarn **/Compile/Remove"},
	}},
	{programs: "ctest", files: []settingsFile{{names: "CMakeLists.txt", reach: below, pick: cmakeFacts}, {names: "CTestCustom.cmake"}}},
	{programs: "phpunit pest paratest", options: "-c --configuration", files: []settingsFile{
		{names: "phpunit.xml phpunit.xml.dist phpunit.dist.xml", ignored: "noNamespaceSchemaLocation xsi colors cacheDirectory logging", growing: "testsuites"},
	}},
	{programs: "phpstan", options: "-c --configuration", files: []settingsFile{{names: "phpstan*.neon phpstan*.neon.dist"}}},
	{programs: "rspec", options: "-O --options", files: []settingsFile{{names: ".rspec"}, {names: "spec/spec_helper.rb spec/rails_helper.rb", pick: rspecFacts}}},
	{programs: "rubocop", options: "-c --config", files: []settingsFile{{names: ".rubocop.yml .rubocop_todo.yml", reach: below, ignored: "TargetRubyVersion"}}},
	{programs: "rake", uses: "rspec", options: "-f --rakefile", files: []settingsFile{{names: "Rakefile", pick: rakeFacts}}},
	{programs: "mix", files: []settingsFile{{names: "test/test_helper.exs"}}},
	{programs: "shellcheck", files: []settingsFile{{names: ".shellcheckrc", reach: below}}},
	{programs: "bats"},
}

var toolsByProgram = sync.OnceValue(func() map[string]*tool {
	all := map[string]*tool{}
	for i := range tools {
		for program := range strings.FieldsSeq(tools[i].programs) {
			all[program] = &tools[i]
		}
	}
	return all
})

// pickBlocks returns the facts of each statement, with the lines under it, that is chosen.
// The statements inside one that is not chosen are offered too.
func pickBlocks(doc document, lang *language, chosen func(header string, block []sourceLine) bool) []fact {
	var facts []fact
	lines := scan(doc.text, lang)
	for at := 0; at < len(lines); at++ {
		if end := blockEnd(lines, at); chosen(lines[at].code, lines[at:end]) {
			facts = append(facts, lineFacts(doc.path, lines[at:end], lang)...)
			at = end - 1
		}
	}
	// Whether a closing bracket falls inside a block depends only on layout.
	return slices.DeleteFunc(facts, func(f fact) bool { return f.text == "]" || f.text == "}" || f.text == ")" })
}

func mentions(block []sourceLine, pieces ...string) bool {
	return slices.ContainsFunc(block, func(line sourceLine) bool { return containsAny(line.code, pieces...) })
}

var (
	pytestHook  = lazy.Regexp(`^def pytest_(collect|ignore_collect|pycollect|runtest|pyfunc_call|sessionfinish|cmdline|deselected|report_teststatus|itemcollected|make_collect)`)
	gradleTask  = lazy.Regexp(`(?i)test|check|lint|jacoco|detekt|spotbugs`)
	gradleSkips = lazy.Regexp(`(?i)enabled|ignoreFailures|onlyIf|exclude|include|filter|abortOnError|minimum|useJUnit|useTestNG|failOn`)
)

// conftestFacts are the hooks that choose tests or alter their results. Fixtures do not count.
func conftestFacts(doc document) []fact {
	automatic := false
	return pickBlocks(doc, python, func(header string, block []sourceLine) bool {
		isFunction := hasAnyPrefix(header, "def ", "async def ")
		runsAlways := automatic || strings.HasPrefix(header, "def pytest_") || block[0].indent == 0 && !isFunction && !strings.HasPrefix(header, "class ")
		automatic = strings.Contains(header, "autouse") || automatic && !isFunction
		return pytestHook().MatchString(header) || mentions(block, "collect_ignore") ||
			runsAlways && mentions(block, "skip(", "xfail(", "exit(", "config.option.", "config.args")
	})
}

// testPackageFacts are about __init__.py, without which unittest does not look in a folder.
func testPackageFacts(doc document) []fact {
	if !inFolder(doc.path, testFolders) {
		return nil
	}
	loader := pickBlocks(doc, python, func(header string, _ []sourceLine) bool { return strings.HasPrefix(header, "def load_tests") })
	return append(loader, fact{path: doc.path, text: "exists", harmless: true})
}

func viteTestFacts(doc document) []fact {
	facts := sourceFacts(doc)
	for at := 0; at+2 < len(facts); at++ {
		if facts[at].text != "test" || facts[at+1].text != ":" || facts[at+2].text != "{" {
			continue
		}
		depth := 0
		for end := at + 2; end < len(facts); end++ {
			switch facts[end].text {
			case "{":
				depth++
			case "}":
				depth--
			}
			if depth == 0 {
				return facts[at:end]
			}
		}
	}
	return nil
}

func gradleFacts(doc document) []fact {
	var facts []fact
	lines := scan(doc.text, cLike)
	insideUntil := 0
	for at := 0; at < len(lines); at++ {
		line := lines[at]
		if strings.HasPrefix(line.code, "dependencies") {
			at = blockEnd(lines, at) - 1
			continue
		}
		if gradleTask().MatchString(line.text) {
			insideUntil = max(insideUntil, blockEnd(lines, at))
		}
		if at < insideUntil && gradleSkips().MatchString(line.code) && !strings.HasPrefix(line.code, "include") || at < insideUntil && line.indent > 0 && strings.HasPrefix(line.code, "include") {
			facts = append(facts, lineFacts(doc.path, lines[at:blockEnd(lines, at)], cLike)...)
		}
	}
	return facts
}

func cmakeFacts(doc document) []fact {
	var facts []fact
	lines := scan(doc.text, shellLike)
	for at, line := range lines {
		command := strings.ToLower(line.code)
		adds := hasAnyPrefix(command, "add_test", "enable_testing", "gtest_discover_tests", "catch_discover_tests") ||
			strings.HasPrefix(command, "add_subdirectory") && strings.Contains(command, "test")
		if adds || strings.HasPrefix(command, "set_tests_properties") {
			var words []string
			for _, f := range lineFacts(doc.path, lines[at:blockEnd(lines, at)], shellLike) {
				words = append(words, f.text)
			}
			facts = append(facts, fact{path: doc.path, line: line.number, text: strings.TrimSuffix(strings.Join(words, " "), " )"), harmless: adds})
		}
	}
	return facts
}

func rspecFacts(doc document) []fact {
	return pickBlocks(doc, ruby, func(header string, _ []sourceLine) bool {
		return containsAny(header, "filter_run", "pattern", "dry_run", "failure_exit_code", "minimum_coverage", "at_exit", "skip")
	})
}

func rakeFacts(doc document) []fact {
	return pickBlocks(doc, ruby, func(header string, block []sourceLine) bool {
		return containsAny(header, "TestTask", "RakeTask") || strings.HasPrefix(header, "task") && containsAny(block[0].text, "test", "spec", "default", "check", "lint")
	})
}
