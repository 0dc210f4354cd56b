// Package render puts results before people and other programs: text for a terminal, tables, one HTML
// page that works offline, plots for a paper, and rows as CSV, JSON Lines or
// Parquet. Text from the log stays text in all of them.
//
// A build for a browser has only the text, the tables and [Display]. The
// libraries for plots and for Parquet would double the size of the checker's page.
package render
