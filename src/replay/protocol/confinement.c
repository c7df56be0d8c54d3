#include "replay/protocol/confinement.h"

bool clr_landlock_allow(int ruleset, const char *path, uint64_t access)
{
    const uint64_t for_files = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE |
                               LANDLOCK_ACCESS_FS_EXECUTE | CLR_ACCESS_TRUNCATE;
    struct landlock_path_beneath_attr rule = {.parent_fd = open(path, O_PATH | O_CLOEXEC)};
    struct stat facts;
    bool is_folder;

    if (rule.parent_fd < 0)
        return false;
    is_folder = fstat(rule.parent_fd, &facts) == 0 && S_ISDIR(facts.st_mode);
    rule.allowed_access = is_folder ? access : access & for_files;
    syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
    close(rule.parent_fd);
    return is_folder;
}
