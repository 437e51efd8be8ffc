# The part of the completion that is the same for any commands. It needs no bash-completion package.

# Sets REPLY to what the option $2 of the command $1 takes. Fails for a flag.
_microflow_takes() {
    REPLY=${_microflow_values["$1 $2"]-}
    [[ $REPLY ]]
}

# $1 is a list of words, among which @file, @directory and @setting stand for those, and @any for no offer.
_microflow_offer() {
    local IFS=$' \t\n' word
    for word in $1; do
        case $word in
        @any) ;;
        @file | @directory)
            compopt -o filenames 2>/dev/null
            mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -A "${word#@}" -- "$2")
            ;;
        @setting)
            compopt -o nospace 2>/dev/null
            _microflow_offer "$_microflow_settings" "$2"
            ;;
        "$2"*) COMPREPLY+=("$word") ;;
        esac
    done
}

_microflow() {
    local command=${COMP_WORDS[1]} current=$2 awaited='' operand=0 word i REPLY
    COMPREPLY=()
    if ((COMP_CWORD == 1)); then
        _microflow_offer "$_microflow_commands --help --version" "$current"
        return
    fi
    # The shell has split words at each '='.
    for ((i = 2; i < COMP_CWORD; i++)); do
        word=${COMP_WORDS[i]}
        if [[ $word == -- ]]; then
            _microflow_offer @file "$current"
            return
        elif [[ $word == = ]]; then
            awaited=${awaited:-@any}
        elif [[ $awaited ]]; then
            awaited=
        elif [[ $word == -* ]]; then
            _microflow_takes "$command" "$word" && awaited=$REPLY
        else
            operand=$((operand + 1))
        fi
    done
    [[ ${COMP_WORDS[COMP_CWORD]} == = ]] && awaited=${awaited:-@any}
    if [[ $awaited ]]; then
        _microflow_offer "$awaited" "$current"
    elif [[ $current != -* ]] && _microflow_takes "$command" "$operand"; then
        _microflow_offer "$REPLY" "$current"
    elif _microflow_takes "$command" options; then
        _microflow_offer "$REPLY" "$current"
    fi
}

complete -F _microflow microflow
