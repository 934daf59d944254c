#!/usr/bin/env bash
# Posts the report's summary as a comment on a GitHub issue, or updates the
# comment that an earlier call posted. Nothing else in the project posts.
set -euo pipefail

# The first line of our comment, by which a later call finds it. The --edit-last
# flag of gh would instead overwrite whatever the user wrote last.
readonly marker='<!-- scaffold-ssa:report -->'

fail() {
	printf 'post-report: %s\n' "$1" >&2
	printf '  %s\n' "$2" >&2
	exit 2
}

[[ $# -eq 2 ]] || fail "expected 2 arguments, got $#" "usage: $0 ISSUE FILE"
issue=$1 file=$2

# A bare number is refused: gh would take the repository from the current folder.
repo_pattern='([A-Za-z0-9][A-Za-z0-9_-]*/[A-Za-z0-9._-]*[A-Za-z0-9_-][A-Za-z0-9._-]*)'
url_pattern="^https://([A-Za-z0-9][A-Za-z0-9.-]*)/$repo_pattern/issues/([1-9][0-9]*)/?\$"
short_pattern="^$repo_pattern#([1-9][0-9]*)\$"
if [[ $issue =~ $url_pattern ]]; then
	host=${BASH_REMATCH[1]} repo=${BASH_REMATCH[2]} number=${BASH_REMATCH[3]}
elif [[ $issue =~ $short_pattern ]]; then
	host=${GH_HOST:-github.com} repo=${BASH_REMATCH[1]} number=${BASH_REMATCH[2]}
else
	fail "'$issue' does not name one issue" "set ISSUE to https://github.com/OWNER/REPO/issues/N or OWNER/REPO#N"
fi
url=https://$host/$repo/issues/$number

[[ -f $file && -r $file ]] || fail "cannot read the file '$file'" "run make report first"
text=$(<"$file")
text=${text#"$marker"}
[[ $text == *[![:space:]]* ]] || fail "'$file' has no text" "run make report first"
# The text is read once, so what is shown is what is posted.
text=${text#$'\r'}
body=$marker$'\n'${text#$'\n'}

command -v gh >/dev/null || fail "gh is not on the PATH" "install the GitHub CLI and run gh auth login"
api() { gh api --hostname "$host" "$@"; }

user=$(api user --jq .login) && [[ -n $user ]] ||
	fail "cannot tell who is logged in to $host" "run gh auth login"
# If the comments cannot be listed, posting could duplicate an earlier report.
marked=$(api --paginate "repos/$repo/issues/$number/comments" --jq \
	".[] | select((.body // \"\") + \"\\n\" | test(\"^$marker\\r?\\n\")) | \"\\(.id) \\(.user.login)\"") ||
	fail "cannot list the comments of $url" "check that the issue exists and that $user can read it"

ours=()
while read -r id author; do
	if [[ $author == "$user" ]]; then ours+=("$id"); fi
done <<<"$marked"
case ${#ours[@]} in
0) action="post a new comment on $url" ;;
1) action="update $url#issuecomment-${ours[0]}" ;;
*) fail "$user has ${#ours[@]} reports on $url (comments ${ours[*]})" "delete all but one of them" ;;
esac

printf '%s\n\nAbout to %s as %s.\n' "$body" "$action" "$user"
if [[ -t 0 ]]; then
	read -r -p 'Go ahead? [y/N] ' answer || answer=
	case $answer in
	[yY] | [yY][eE][sS]) ;;
	*)
		echo 'Nothing was posted.' >&2
		exit 1
		;;
	esac
fi

if [[ ${#ours[@]} -eq 0 ]]; then
	gh issue comment "$url" --body-file - <<<"$body" ||
		fail "gh could not post on $url" "see its message above, then run this again"
else
	api --method PATCH "repos/$repo/issues/comments/${ours[0]}" --field body=@- --jq .html_url <<<"$body" ||
		fail "gh could not update comment ${ours[0]}" "see its message above, then run this again"
fi
