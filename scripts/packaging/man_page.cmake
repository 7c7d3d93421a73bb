# Writes the man page from the program's own help, so that the two cannot drift apart.
# Takes PROGRAM, VERSION and OUTPUT.
function(help_of result)
  execute_process(COMMAND ${PROGRAM} ${ARGN} --help OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

help_of(overview)
string(REGEX MATCHALL "\n  [a-z]+" commands "${overview}")
foreach(command IN LISTS commands)
  string(STRIP ${command} command)
  help_of(help ${command})
  string(REPLACE "-" "\\-" help "${help}")
  string(REPLACE "`" "\\(ga" help "${help}")
  string(REPLACE "'" "\\(aq" help "${help}")
  # Long lines are filled to the reader's terminal, and options become tagged paragraphs.
  string(REGEX REPLACE "\n  (\\\\-\\\\-[^ \n]+( [^ \n]+)?)[ \n][ ]+" "\n.TP\n.B \\1\n" help "${help}")
  string(REGEX REPLACE "\n +" "\n" help "${help}")
  string(REGEX REPLACE "\n([A-Z][a-z]+:)\n" "\n.PP\n.I \\1\n.br\n" help "${help}")
  string(REGEX REPLACE "\n\n\\." "\n." help "${help}")
  string(APPEND COMMANDS ".SS ${command}\n${help}")
endforeach()
configure_file(${CMAKE_CURRENT_LIST_DIR}/arcmix.1.in ${OUTPUT} @ONLY)
file(TOUCH ${OUTPUT})
