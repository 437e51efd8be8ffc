/* The names by which the simulator, the compiler and the runner recognise each other's directories. */
#ifndef COMMON_RUN_FILES_H
#define COMMON_RUN_FILES_H

#define CAMPAIGN_FILE "campaign.json"
#define RECORD_FILE "run.json"
#define RESULT_FILE "result.json"
#define DIAGNOSIS_FILE "diagnosis.txt"
#define REPORT_FILE "report.html"

#endif
