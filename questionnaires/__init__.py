"""The shipped questionnaires, installed as `surveyclv.questionnaires`."""
