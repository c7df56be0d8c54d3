/* Spells a word of a command that users are to run. */
#ifndef CLR_REPORT_SHELL_WORD_H
#define CLR_REPORT_SHELL_WORD_H

/* Returns the word to free, in quotes if a shell needs them. */
char *clr_shell_word(const char *word);

#endif
