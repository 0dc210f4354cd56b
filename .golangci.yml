version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, gocritic, misspell, nilnesserr, noctx, revive, unconvert, unparam, usestdlibvars]
  settings:
    errcheck:
      # Closing what was only read, and removing what is temporary, lose nothing.
      exclude-functions: [(*os.File).Close, (io.Closer).Close, os.Remove, os.RemoveAll, (*github.com/scorebook/scorebook/store.Book).Close,
        (*os.Root).Close, (io/fs.File).Close, (*github.com/scorebook/scorebook/eval/publish/folder.Checked).Close,
        (*github.com/xuri/excelize/v2.File).Close, (*github.com/xuri/excelize/v2.Rows).Close]
    revive:
      rules: [{name: exported}, {name: package-comments}, {name: context-as-argument, arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]}, {name: error-strings}, {name: unused-parameter}, {name: var-naming}]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
