# shellcheck shell=sh
reads_wild_addresses >answers
