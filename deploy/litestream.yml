# For /etc/litestream.yml, with Litestream 0.5. Put in your bucket and its endpoint, and set
# LITESTREAM_ACCESS_KEY_ID and LITESTREAM_SECRET_ACCESS_KEY. Run it as the user "chatkeep".
#
# meta-path keeps Litestream's own files out of the data folder, and so out of its backups.
# Deleted text stays in a write-ahead log until Litestream's next checkpoint, hence their interval.
dbs:
  - path: /var/lib/chatkeep/data.db
    meta-path: /var/lib/litestream/data
    checkpoint-interval: 10s
    replica:
      url: s3://chatkeep-replica/data
      endpoint: https://s3.example.com
      region: us-east-1

  # The text of unfinished replies. Without it, a new node writes them again from their start.
  - path: /var/lib/chatkeep/journal.db
    meta-path: /var/lib/litestream/journal
    checkpoint-interval: 10s
    replica:
      url: s3://chatkeep-replica/journal
      endpoint: https://s3.example.com
      region: us-east-1
