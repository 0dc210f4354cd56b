package proof

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/scorebook/scorebook/store/record"
)

// defaultOrigin names the log in a checkpoint that has no other name for it.
const defaultOrigin = "scorebook"

// A Checkpoint states a log's size and root, in the C2SP tlog-checkpoint format.
type Checkpoint struct {
	Origin string // the log's name; empty means "scorebook"
	record.Prefix
}

// String returns the checkpoint's three lines, unsigned.
func (c Checkpoint) String() string {
	if c.Origin == "" {
		c.Origin = defaultOrigin
	}
	return fmt.Sprintf("%s\n%d\n%s\n", c.Origin, c.Size, base64.StdEncoding.EncodeToString(c.Root[:]))
}

// A PrivateKey signs checkpoints. Keep it secret.
type PrivateKey string

// A PublicKey checks the signatures of one [PrivateKey].
type PublicKey string

// GenerateKey returns a new Ed25519 key pair for the log named origin.
func GenerateKey(origin string) (PrivateKey, PublicKey, error) {
	private, public, err := note.GenerateKey(rand.Reader, origin)
	if err != nil {
		return "", "", err
	}
	if _, err := note.NewVerifier(public); err != nil {
		return "", "", fmt.Errorf("%q cannot name a key: it must not be empty or hold spaces or plus signs", origin)
	}
	return PrivateKey(private), PublicKey(public), nil
}

// Sign returns the checkpoint of prefix as a signed note. Its origin is the
// key's name.
func Sign(prefix record.Prefix, key PrivateKey) ([]byte, error) {
	signer, err := note.NewSigner(strings.TrimSpace(string(key)))
	if err != nil {
		return nil, fmt.Errorf("not a private key: %w", err)
	}
	return note.Sign(&note.Note{Text: Checkpoint{signer.Name(), prefix}.String()}, signer)
}

// ParseCheckpoint reads a checkpoint. If keys are given, one of them must have
// signed it under its origin; with none, signatures are not looked at. Line
// ends that an editor or git has changed are put back first.
func ParseCheckpoint(text []byte, keys ...PublicKey) (Checkpoint, error) {
	text = bytes.ReplaceAll(asUTF8(text), []byte("\r\n"), []byte("\n"))
	text = append(bytes.TrimSpace(text), '\n')
	lines := strings.SplitN(string(text), "\n", 4)
	if len(lines) < 4 {
		return Checkpoint{}, errors.New("not a checkpoint: want lines for origin, size and root")
	}
	size, err := strconv.ParseUint(strings.TrimSpace(lines[1]), 10, 62)
	if err != nil {
		return Checkpoint{}, fmt.Errorf("checkpoint line 2: %.40q is not a size", lines[1])
	}
	root, err := base64.StdEncoding.Strict().DecodeString(strings.TrimSpace(lines[2]))
	if err != nil || len(root) != len(record.Hash{}) {
		return Checkpoint{}, fmt.Errorf("checkpoint line 3: %.60q is not a base64 root of 32 bytes", lines[2])
	}
	c := Checkpoint{strings.TrimSpace(lines[0]), record.Prefix{Size: int64(size), Root: record.Hash(root)}}
	if len(keys) > 0 {
		if err := checkSignature(text, c.Origin, keys); err != nil {
			return Checkpoint{}, err
		}
	}
	return c, nil
}

// asUTF8 decodes text by its byte-order mark, if it has one.
func asUTF8(text []byte) []byte {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), text) // What cannot be decoded is replaced.
	return decoded
}

func checkSignature(text []byte, origin string, keys []PublicKey) error {
	var verifiers []note.Verifier
	for _, key := range keys {
		verifier, err := note.NewVerifier(strings.TrimSpace(string(key)))
		if err != nil {
			return fmt.Errorf("not a public key: %w", err)
		}
		if verifier.Name() == origin {
			verifiers = append(verifiers, verifier)
		}
	}
	if _, err := note.Open(text, note.VerifierList(verifiers...)); err != nil {
		return fmt.Errorf("the checkpoint of %q is not signed by the key given: %w", origin, err)
	}
	return nil
}
