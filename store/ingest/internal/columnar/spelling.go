package columnar

import (
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"github.com/x448/float16"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/text"
)

const (
	secondsPerDay = 24 * 60 * 60
	localLayout   = "2006-01-02 15:04:05.999999999"
)

// spellingOf returns the function that writes a type's values as a text file would.
func spellingOf(t parquet.Type) func(parquet.Value) string {
	if t.LogicalType() == nil {
		return spellPhysical
	}
	switch logical := t.LogicalType().Value.(type) {
	case *format.DateType:
		return func(v parquet.Value) string {
			return time.Unix(int64(v.Int32())*secondsPerDay, 0).UTC().Format(time.DateOnly)
		}
	case *format.TimestampType:
		layout := localLayout // A time with no zone is left for --zone to place.
		if logical.IsAdjustedToUTC {
			layout = time.RFC3339Nano
		}
		return func(v parquet.Value) string { return timeOf(v.Int64(), logical.Unit).Format(layout) }
	case *format.TimeType:
		return func(v parquet.Value) string { return timeOf(v.Int64(), logical.Unit).Format("15:04:05.999999999") }
	case *format.DecimalType:
		return func(v parquet.Value) string { return spellDecimal(v, logical.Scale) }
	case *format.Float16Type:
		return spellHalf
	case *format.UUIDType:
		return spellUUID
	case *format.IntType:
		if !logical.IsSigned {
			return spellUnsigned
		}
	}
	return spellPhysical
}

func timeOf(count int64, unit format.TimeUnit) time.Time {
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return time.UnixMilli(count).UTC()
	case *format.MicroSeconds:
		return time.UnixMicro(count).UTC()
	}
	return time.Unix(0, count).UTC()
}

func spellPhysical(v parquet.Value) string {
	switch v.Kind() {
	case parquet.Boolean:
		return strconv.FormatBool(v.Boolean())
	case parquet.Int32:
		return strconv.Itoa(int(v.Int32()))
	case parquet.Int64:
		return strconv.FormatInt(v.Int64(), 10)
	case parquet.Int96:
		return spellInt96(v)
	case parquet.Float:
		return spellFloat(float64(v.Float()), 32)
	case parquet.Double:
		return spellFloat(v.Double(), 64)
	case parquet.FixedLenByteArray:
		return hex.EncodeToString(v.ByteArray())
	}
	return text.Tidy(string(v.ByteArray()))
}

func spellFloat(x float64, bits int) string {
	if math.IsNaN(x) {
		return ""
	}
	return cell.Format(x, bits)
}

func spellHalf(v parquet.Value) string {
	b := v.ByteArray()
	if len(b) != 2 {
		return spellPhysical(v)
	}
	return spellFloat(float64(float16.Frombits(uint16(b[0])|uint16(b[1])<<8).Float32()), 32)
}

func spellUUID(v parquet.Value) string {
	b := v.ByteArray()
	if len(b) != 16 {
		return spellPhysical(v)
	}
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

func spellUnsigned(v parquet.Value) string {
	if v.Kind() == parquet.Int32 {
		return strconv.FormatUint(uint64(v.Uint32()), 10)
	}
	return strconv.FormatUint(v.Uint64(), 10)
}

// spellInt96 writes the timestamp of Spark and Impala: nanoseconds into a Julian day.
func spellInt96(v parquet.Value) string {
	const julianDayOf1970 = 2440588
	words := v.Int96()
	nanoseconds := int64(words[1])<<32 | int64(words[0])
	return time.Unix((int64(words[2])-julianDayOf1970)*secondsPerDay, nanoseconds).UTC().Format(localLayout)
}

func spellDecimal(v parquet.Value, scale int32) string {
	unscaled := new(big.Int)
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		unscaled.SetString(spellPhysical(v), 10)
	} else if b := v.ByteArray(); len(b) > 0 {
		unscaled.SetBytes(b)
		if b[0] >= 0x80 { // It is negative, in two's complement.
			unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
		}
	}
	x, _ := strconv.ParseFloat(unscaled.String()+"e"+strconv.Itoa(-int(scale)), 64) // One out of range is infinite, and refused later.
	if scale == 0 {
		return unscaled.String()
	}
	return cell.Format(x, 64)
}
