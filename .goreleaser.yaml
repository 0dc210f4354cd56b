# "goreleaser release --snapshot --clean" builds all that doc/releases.md lists, into dist. It uploads nothing.
version: 2
project_name: scorebook

builds:
  - id: command
    main: ./cmd/scorebook
    env: [CGO_ENABLED=0]
    targets: [linux_amd64_v1, linux_arm64_v8.0, darwin_amd64_v1, darwin_arm64_v8.0, windows_amd64_v1]
    # Go records the version and the commit in each binary. Nothing else sets them.
    flags: &flags [-trimpath, -buildvcs=true]
    ldflags: &stripped [-s -w]
    hooks:
      post:
        - cmd: python3 -m build --wheel --no-isolation --outdir dist cmd/python
          env: ["SCOREBOOK_BINARY={{ .Path }}"]

  - id: checker
    main: ./cmd/checker
    binary: checker
    targets: [js_wasm]
    flags: *flags
    ldflags: *stripped
    hooks:
      post:
        - go run ./cmd/checker/pack "{{ .Path }}" dist/scorebook-checker.html

archives:
  - ids: [command]
    name_template: "scorebook_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides: [{goos: windows, formats: [zip]}]
    files: [README.md, doc/*.md, doc/*.png]

checksum:
  name_template: checksums.txt
  extra_files: [{glob: dist/*.whl}, {glob: dist/scorebook-checker.html}]

changelog:
  disable: true

release:
  disable: true
