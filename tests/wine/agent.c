/* Stands in for a coding agent on Windows. Its first argument says what it does. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

/* Leaves an entry as Claude Code does in mid-turn. */
static void register_as_busy(void) {
    char path[MAX_PATH];
    snprintf(path, sizeof path, "%s\\.claude\\sessions\\%lu.json", getenv("USERPROFILE"),
             GetCurrentProcessId());
    FILE *entry = fopen(path, "w");
    fputs("{\"sessionId\": \"one\", \"procStart\": \"639000000000000000\", "
          "\"cwd\": \"C:\\\\code\\\\shop\", \"status\": \"busy\"}",
          entry);
    fclose(entry);
}

/* Runs a command line in a console of its own, and prints its exit code. */
static int run_in_console(char *line) {
    STARTUPINFOA start = {.cb = sizeof start};
    PROCESS_INFORMATION child;
    DWORD code;
    if (!CreateProcessA(NULL, line, NULL, NULL, FALSE, CREATE_NO_WINDOW, NULL, NULL, &start, &child))
        return 1;
    WaitForSingleObject(child.hProcess, INFINITE);
    GetExitCodeProcess(child.hProcess, &code);
    printf("%lX", code);
    return 0;
}

/* Runs a command line as the shell of a Windows Terminal tab does, and ends with it. */
static int run_in_tab(char *line) {
    RegisterClassA(&(WNDCLASSA){.lpfnWndProc = DefWindowProcA, .lpszClassName = "PseudoConsoleWindow"});
    if (!CreateWindowA("PseudoConsoleWindow", "", WS_POPUP, 0, 0, 0, 0, NULL, NULL, NULL, NULL))
        return 1;
    system(line);
    return 0;
}

/* Tells one of deskimp's ordinary windows that the session ends, or that it goes on after all. Prints
   whether the window is still there when Windows stops waiting. */
static int end_session(BOOL ends) {
    HWND window = FindWindowA("deskimp logoff", NULL);
    if (!window || !SendMessageA(window, WM_QUERYENDSESSION, 0, ENDSESSION_LOGOFF))
        return 1;
    SendMessageA(window, WM_ENDSESSION, ends, ENDSESSION_LOGOFF);
    printf(IsWindow(window) ? "running" : "ended");
    return 0;
}

/* Windows does this by default, but Wine would exit with 0. */
static BOOL WINAPI die_of_interrupt(DWORD event) {
    (void)event;
    ExitProcess(STATUS_CONTROL_C_EXIT);
}

int main(int count, char **arguments) {
    const char *job = count > 1 ? arguments[1] : "";
    if (!strcmp(job, "console"))
        return run_in_console(arguments[2]);
    if (!strcmp(job, "tab"))
        return run_in_tab(arguments[2]);
    if (!strcmp(job, "logoff"))
        return end_session(!strcmp(arguments[2], "confirmed"));
    if (!strcmp(job, "crash"))
        ExitProcess(STATUS_ACCESS_VIOLATION);
    if (!strcmp(job, "interrupt")) {
        SetConsoleCtrlHandler(die_of_interrupt, TRUE);
        if (GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0))
            Sleep(30000);
        return 1;
    }
    if (!strcmp(job, "claude"))
        register_as_busy();
    if (!strcmp(job, "hook"))
        system(arguments[2]);
    /* It dies without a word when its input closes. */
    while (getchar() != EOF) {
    }
    return 0;
}
